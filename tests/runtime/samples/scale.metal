constant int factor [[function_constant(0)]];

kernel void scale(device int* values, uint i [[thread_position_in_grid]]) {
    values[i] *= factor;
}
