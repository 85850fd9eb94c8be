// What the task and mesh stages of the meshlet pipeline share.
#include "scene.glsl"

const uint MESHLETS_PER_TASK = 8;

struct Meshlet {
  vec4 sphere;
  uint firstVertex;
  uint material;
};

struct Batch {
  uint meshlets[MESHLETS_PER_TASK];
  float screenSize[MESHLETS_PER_TASK];
};

layout(set = 1, binding = 0) readonly buffer Meshlets { Meshlet meshlets[]; };

taskPayloadSharedEXT Batch batch;
