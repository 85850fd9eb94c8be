#version 450
layout(local_size_x = 4) in;
layout(constant_id = 1) const int COUNT = 2;
layout(constant_id = 2) const float UNUSED = 0.5;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) uniform Spare { float spare; };

float twice(float x) { return cosh(x) * 2.0; }

void main() {
    float dead = sinh(data[0]);
    data[gl_GlobalInvocationID.x] = twice(data[gl_GlobalInvocationID.x]) + COUNT;
}
