#version 460

layout(set = 1, binding = 0) uniform Tile {
  vec4 originAndSize;
  vec4 debugTint;
} tile;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 layerWeights;

layout(location = 0) out Corner {
  vec3 position;
  vec3 normal;
  vec2 uv;
  vec4 layerWeights;
  vec4 debugTint;
} corner;

void main() {
  corner.position = tile.originAndSize.xyz + position * tile.originAndSize.w;
  corner.normal = normalize(normal);
  corner.uv = position.xz * 0.5 + 0.5;
  corner.layerWeights = layerWeights;
  corner.debugTint = sqrt(abs(tile.debugTint));
}
