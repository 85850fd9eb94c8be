#version 450
layout(vertices = 3) out;
layout(location = 1) in vec2 uv[];
layout(location = 1) out vec2 passed[];

void main()
{
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    passed[gl_InvocationID] = uv[gl_InvocationID];
}
