#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(std430, binding = 0) writeonly buffer Results { uvec4 results[]; };

void main() {
    uint i = gl_GlobalInvocationID.x, key = i % 3;
    uvec4 result = uvec4(0, 0, 0, subgroupShuffleXor(i, 5));
    for (;;) {
        if (key == subgroupBroadcastFirst(key)) {
            result.x = subgroupAdd(i);
            result.y = subgroupBallotExclusiveBitCount(subgroupBallot(true));
            result.z = uint(subgroupElect()) + 2 * uint(subgroupAllEqual(key)) + 4 * uint(subgroupAllEqual(i));
            break;
        }
    }
    results[i] = result;
}
