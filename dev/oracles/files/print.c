// Prints one tensor's arrays in the order of a raw file.
#include <stdio.h>

#include "arrays.h"

int main(void) {
    const float scale = TENSOR_2_TENSOR_SCALE;
    fwrite(&scale, sizeof scale, 1, stdout);
    fwrite(tensor_2_scales, sizeof tensor_2_scales, 1, stdout);
    fwrite(tensor_2_data, sizeof tensor_2_data, 1, stdout);
    return TENSOR_2_COUNT != 60;
}
