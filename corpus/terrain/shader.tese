#version 460
#extension GL_GOOGLE_include_directive : require
#include "../scene.glsl"

layout(quads, equal_spacing, ccw) in;

layout(set = 1, binding = 1) uniform sampler2D heightMap;

layout(location = 0) in Corner {
  vec3 position;
  vec3 normal;
  vec2 uv;
  vec4 layerWeights;
  vec4 debugTint;
} controls[];

layout(location = 5) patch in float detailLevel;

layout(location = 0) out vec3 worldPosition;
layout(location = 1) out vec3 coarseNormal;
layout(location = 2) out vec2 uv;
layout(location = 3) out vec4 layerWeights;
layout(location = 4) out vec4 debugTint;
layout(location = 5) out float altitude;
layout(location = 6) out float fog;

#define BLEND(field) mix(mix(controls[0].field, controls[1].field, gl_TessCoord.x), \
                         mix(controls[3].field, controls[2].field, gl_TessCoord.x), gl_TessCoord.y)

void main() {
  vec2 mapUv = BLEND(uv);
  vec3 world = BLEND(position);
  world.y += 0.25 * textureLod(heightMap, mapUv, 0.0).r;
  gl_Position = scene.projection * scene.view * vec4(world, 1.0);

  worldPosition = world;
  coarseNormal = BLEND(normal);
  uv = mapUv;
  layerWeights = BLEND(layerWeights);
  debugTint = BLEND(debugTint) * fract(detailLevel);
  altitude = world.y;
  fog = fogAmount(world);
}
