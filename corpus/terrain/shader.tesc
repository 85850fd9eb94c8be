#version 460
#extension GL_GOOGLE_include_directive : require
#include "../scene.glsl"

layout(vertices = 4) out;

layout(location = 0) in Corner {
  vec3 position;
  vec3 normal;
  vec2 uv;
  vec4 layerWeights;
  vec4 debugTint;
} corners[];

layout(location = 0) out Corner {
  vec3 position;
  vec3 normal;
  vec2 uv;
  vec4 layerWeights;
  vec4 debugTint;
} controls[];

layout(location = 5) patch out float detailLevel;

float edgeLevel(int from, int to) {
  vec3 middle = 0.5 * (corners[from].position + corners[to].position);
  float size = distance(corners[from].position, corners[to].position);
  return clamp(4.0 * size / (0.1 + distance(middle, scene.eye.xyz)), 1.0, 8.0);
}

void main() {
  controls[gl_InvocationID].position = corners[gl_InvocationID].position;
  controls[gl_InvocationID].normal = corners[gl_InvocationID].normal;
  controls[gl_InvocationID].uv = corners[gl_InvocationID].uv;
  controls[gl_InvocationID].layerWeights = corners[gl_InvocationID].layerWeights;
  controls[gl_InvocationID].debugTint = corners[gl_InvocationID].debugTint;

  if (gl_InvocationID == 0) {
    vec4 edges = vec4(edgeLevel(3, 0), edgeLevel(0, 1), edgeLevel(1, 2), edgeLevel(2, 3));
    for (int i = 0; i < 4; i++)
      gl_TessLevelOuter[i] = edges[i];
    gl_TessLevelInner[0] = max(edges.y, edges.w);
    gl_TessLevelInner[1] = max(edges.x, edges.z);
    detailLevel = log2(max(edges.x, edges.y));
  }
}
