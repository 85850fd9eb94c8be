// The surface of a character, and the varyings that skinned-mesh.glsl writes.
layout(set = 2, binding = 0) uniform Material {
  vec4 baseColor;
  vec4 emissive;
  float metalness;
  float roughness;
  float normalScale;
  float alphaCutoff;
} material;

layout(set = 2, binding = 1) uniform sampler2D baseColorMap;

layout(location = 0) in vec4 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 2) in vec4 worldTangent;
layout(location = 3) in vec2 surfaceUv;
layout(location = 4) in vec2 bakedUv;
layout(location = 5) in vec4 vertexColor;
layout(location = 6) in vec4 shadowCoord;
layout(location = 7) in vec4 currentClip;
layout(location = 8) in vec4 previousClip;
layout(location = 9) in float fog;
layout(location = 10) flat in uint objectId;
layout(location = 11) in vec2 detailUv;

struct Surface {
  vec4 albedo;
  vec3 normal;
  vec2 velocity;
};

Surface readSurface() {
  Surface surface;
  surface.albedo = material.baseColor * vertexColor * texture(baseColorMap, surfaceUv);
  surface.normal = normalize(worldNormal);
  surface.velocity = currentClip.xy / currentClip.w - previousClip.xy / previousClip.w;
  return surface;
}
