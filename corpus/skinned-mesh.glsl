// One vertex shader for every pass that draws a character: it writes all that any of them reads.
#include "scene.glsl"

layout(constant_id = 0) const bool SKINNED = true;
layout(constant_id = 1) const bool MORPHED = false;

layout(set = 1, binding = 0) uniform Object {
  mat4 model;
  mat4 previousModel;
  vec4 uvTransform;
  vec4 morphWeights;
  uint id;
} object;

layout(set = 1, binding = 1) uniform Skeleton {
  mat4 joints[32];
  mat4 previousJoints[32];
} skeleton;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec2 lightmapUv;
layout(location = 5) in vec4 color;
layout(location = 6) in uvec4 joints;
layout(location = 7) in vec4 weights;
layout(location = 8) in vec3 morphPosition;
layout(location = 9) in vec3 morphNormal;

layout(location = 0) out vec4 worldPosition;
layout(location = 1) out vec3 worldNormal;
layout(location = 2) out vec4 worldTangent;
layout(location = 3) out vec2 surfaceUv;
layout(location = 4) out vec2 bakedUv;
layout(location = 5) out vec4 vertexColor;
layout(location = 6) out vec4 shadowCoord;
layout(location = 7) out vec4 currentClip;
layout(location = 8) out vec4 previousClip;
layout(location = 9) out float fog;
layout(location = 10) flat out uint objectId;
layout(location = 11) out vec2 detailUv;

invariant gl_Position;

mat4 blendJoints(bool previous) {
  mat4 blended = mat4(0.0);
  for (int i = 0; i < 4; i++) {
    uint joint = joints[i] & 31u;
    blended += weights[i] * (previous ? skeleton.previousJoints[joint] : skeleton.joints[joint]);
  }
  return blended;
}

void main() {
  vec3 localPosition = position;
  vec3 localNormal = normal;
  if (MORPHED) {
    localPosition += object.morphWeights.x * morphPosition;
    localNormal += object.morphWeights.x * morphNormal;
  }

  mat4 model = object.model;
  mat4 previousModel = object.previousModel;
  if (SKINNED) {
    model *= blendJoints(false);
    previousModel *= blendJoints(true);
  }

  vec4 world = model * vec4(localPosition, 1.0);
  vec4 clip = scene.projection * scene.view * world;
  gl_Position = clip;

  worldPosition = world;
  worldNormal = normalize(transpose(inverse(mat3(model))) * localNormal);
  worldTangent = vec4(normalize(mat3(model) * tangent.xyz), tangent.w);
  surfaceUv = uv * object.uvTransform.xy + object.uvTransform.zw;
  detailUv = surfaceUv;
  bakedUv = lightmapUv;
  vertexColor = color;
  shadowCoord = scene.sunViewProjection * world;
  currentClip = clip;
  previousClip = scene.previousViewProjection * previousModel * vec4(localPosition, 1.0);
  fog = fogAmount(world.xyz);
  objectId = object.id;
}
