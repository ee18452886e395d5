// Has Vulkan's first device compile one compute shader: `radv FILE.spv ENTRY_POINT`. Nothing is run.
// Binding 0 is a uniform buffer, and the others are storage buffers.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define BINDINGS 8
#define CHECK(call) if ((call) < VK_SUCCESS) return fprintf(stderr, "%s failed\n", #call), EXIT_FAILURE

int main(int argc, char** argv) {
    static uint32_t words[1 << 20];
    FILE* file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file) return EXIT_FAILURE;
    const size_t bytes = fread(words, 1, sizeof words, file);

    VkInstance instance;
    CHECK(vkCreateInstance(&(VkInstanceCreateInfo){
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){
            .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3},
    }, NULL, &instance));
    VkPhysicalDevice physical;
    CHECK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));

    // As wgpu does where it can, this leaves bounds checks to the hardware.
    VkDevice device;
    CHECK(vkCreateDevice(physical, &(VkDeviceCreateInfo){
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &(VkPhysicalDeviceRobustness2FeaturesEXT){
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT, .robustBufferAccess2 = VK_TRUE},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = (const char*[]){VK_EXT_ROBUSTNESS_2_EXTENSION_NAME},
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.robustBufferAccess = VK_TRUE},
    }, NULL, &device));

    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++) {
        const VkDescriptorType type = i == 0 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
        bindings[i] = (VkDescriptorSetLayoutBinding){i, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    VkDescriptorSetLayout set;
    CHECK(vkCreateDescriptorSetLayout(device, &(VkDescriptorSetLayoutCreateInfo){
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = BINDINGS, .pBindings = bindings,
    }, NULL, &set));
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(device, &(VkPipelineLayoutCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set,
    }, NULL, &layout));

    VkShaderModule module;
    CHECK(vkCreateShaderModule(device, &(VkShaderModuleCreateInfo){
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = words,
    }, NULL, &module));
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &(VkComputePipelineCreateInfo){
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = argv[2]},
        .layout = layout,
    }, NULL, &pipeline));
    return EXIT_SUCCESS;
}
