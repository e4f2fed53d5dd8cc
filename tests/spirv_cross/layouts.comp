#version 450
layout(local_size_x = 32) in;

struct Particle {
    vec3 position;
    float mass;
    vec2 pair[2];
};
layout(std430, binding = 0) buffer Particles { Particle particles[]; };
layout(std140, binding = 1) uniform Scene {
    layout(row_major) mat2x3 lift;
    float weights[3];
    mat3 turn;
} scene;

void exchange(inout vec2 a, inout vec2 b) {
    vec2 both[2] = vec2[](b, a);
    a = both[0];
    b = both[1];
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    Particle p = particles[i];
    exchange(p.pair[0], p.pair[1]);
    p.position = inverse(scene.turn) * p.position + scene.lift * p.pair[0];
    p.position.zx += vec2(100, 200);
    p.mass = mod(p.mass, scene.weights[i % 3]);
    particles[i] = p;
}
