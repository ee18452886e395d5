// The calls that a self-test makes of HIP's runtime, declared so that clang compiles it without ROCm.
#include <hip/hip_runtime.h>
#include <stddef.h>

enum hipError_t { hipSuccess };
enum hipMemcpyKind { hipMemcpyHostToDevice = 1, hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice };
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipStream_t *hipStream_t;

const char *hipGetErrorString(hipError_t);
hipError_t hipGetLastError();
hipError_t hipMalloc(void **, size_t);
hipError_t hipMemset(void *, int, size_t);
hipError_t hipMemcpy(void *, const void *, size_t, hipMemcpyKind);
hipError_t hipMemcpyAsync(void *, const void *, size_t, hipMemcpyKind, hipStream_t = nullptr);
hipError_t hipEventCreate(hipEvent_t *);
hipError_t hipEventDestroy(hipEvent_t);
hipError_t hipEventRecord(hipEvent_t, hipStream_t = nullptr);
hipError_t hipEventSynchronize(hipEvent_t);
hipError_t hipEventElapsedTime(float *, hipEvent_t, hipEvent_t);
extern "C" hipError_t hipLaunchKernel(const void *, dim3, dim3, void **, size_t, hipStream_t);
