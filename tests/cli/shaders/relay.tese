#version 450
layout(triangles) in;
layout(location = 1) in vec2 passed[];
layout(location = 0) out vec4 color;
layout(location = 1) out vec2 uv;

void main()
{
    gl_Position = vec4(gl_TessCoord, 1.0);
    color = passed[0].xyxy;
    uv = gl_TessCoord.xy;
}
