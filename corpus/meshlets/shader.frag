#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_mesh_shader : require
#include "../scene.glsl"

layout(set = 1, binding = 2) uniform sampler2DArray albedoMaps;

layout(location = 0) in vec3 worldNormal;
layout(location = 1) in vec4 worldTangent;
layout(location = 2) in vec2 uv;
layout(location = 3) in float fog;
layout(location = 4) perprimitiveEXT flat in uint material;
layout(location = 5) perprimitiveEXT in vec3 debugColor;

layout(location = 0) out vec4 color;

void main() {
  vec3 albedo = texture(albedoMaps, vec3(uv, material)).rgb;
  float sun = 0.5 + 0.5 * dot(normalize(worldNormal), -scene.sunDirection.xyz);
  color = vec4(mix(albedo * sun * scene.sunColor.rgb, scene.fogColorAndDensity.rgb, fog), 1.0);
}
