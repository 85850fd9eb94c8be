#version 450

layout(vertices = 3) out;

layout(location = 1) in vec3 normals[];
layout(location = 2) in vec4 tints[];
layout(location = 0) out float shades[];
layout(location = 1) out vec3 unread[];

void main()
{
    shades[gl_InvocationID] = tints[gl_InvocationID].r;
    unread[gl_InvocationID] = normals[gl_InvocationID];
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_TessLevelInner[0] = 3.0;
    gl_TessLevelOuter[gl_InvocationID] = 3.0;
}
