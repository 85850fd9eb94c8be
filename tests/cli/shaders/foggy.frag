#version 450
layout(constant_id = 0) const bool FOGGY = true;
layout(constant_id = 1) const int SHIFT = 1;
layout(constant_id = 2) const float GAIN = 2.0;
layout(location = 1) in vec2 uv;
layout(location = 3) in float fog;
layout(location = 0) out vec4 target;

void main()
{
    target = vec4(uv, uv.x * GAIN, uv.y + float(SHIFT));
    if (FOGGY)
        target *= fog;
}
