#version 460
#extension GL_GOOGLE_include_directive : require
#include "../scene.glsl"

const bool SHOW_TILES = false;

layout(set = 1, binding = 2) uniform sampler2D normalMap;
layout(set = 1, binding = 3) uniform sampler2DArray layers;

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 coarseNormal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 layerWeights;
layout(location = 4) in vec4 debugTint;
layout(location = 5) in float altitude;
layout(location = 6) in float fog;

layout(location = 0) out vec4 color;

vec3 layer(float index) {
  return texture(layers, vec3(worldPosition.xz, index)).rgb;
}

void main() {
  vec3 normal = normalize(texture(normalMap, uv).xzy * 2.0 - 1.0);
  vec3 ground = layerWeights.x * layer(0.0) + layerWeights.y * layer(1.0) +
                layerWeights.z * layer(2.0);
  float snow = smoothstep(0.6, 0.9, altitude) * smoothstep(0.5, 0.8, normal.y);
  vec3 albedo = mix(ground, vec3(0.9), snow);
  if (SHOW_TILES)
    albedo *= debugTint.rgb * coarseNormal.y;

  float sun = max(dot(normal, -scene.sunDirection.xyz), 0.0);
  color = vec4(mix(albedo * (0.2 + sun * scene.sunColor.rgb), scene.fogColorAndDensity.rgb, fog), 1.0);
}
