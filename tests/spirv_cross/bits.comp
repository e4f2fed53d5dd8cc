#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(std430, binding = 0) writeonly buffer Results { uint results[][8]; };
layout(std430, binding = 1) readonly buffer Words { uint words[]; };

void main() {
    uint i = gl_GlobalInvocationID.x, word = words[i], high, low, carry;
    umulExtended(word, 0xfffffffbu, high, low);
    uaddCarry(word, 0x80000000u, carry);
    results[i][0] = high ^ low;
    results[i][1] = carry;
    results[i][2] = uint(findMSB(word >> i % 32));
    results[i][3] = uint(bitfieldExtract(int(word), 4, 8));
    results[i][4] = bitfieldInsert(word, i, 8, 4);
    results[i][5] = pack32(unpack8(word).wzyx + uint8_t(1));
    results[i][6] = uint(uint64_t(word) * word >> 32);
    results[i][7] = uint(unpackHalf2x16(packHalf2x16(vec2(0.5, i))).y);
}
