/* What rays meet: two nested copies of a few triangles around the origin, or of two boxes. */
#ifndef VERIFY_SCENE_H
#define VERIFY_SCENE_H

#include "device.h"

struct vf_scene {
    VkAccelerationStructureKHR handle;
    VkDeviceAddress address;
};

/* Nothing in it is opaque, so that any-hit stages run. */
struct vf_scene vf_create_scene(bool of_boxes);

#endif
