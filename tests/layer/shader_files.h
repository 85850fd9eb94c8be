/* The compiled shaders of these tests. */
#ifndef SPVLINK_TESTS_LAYER_SHADER_FILES_H
#define SPVLINK_TESTS_LAYER_SHADER_FILES_H

#include <spvlink/vulkan.h>

/* Such as "material.vert". The words last until the program ends. Not for use from threads. */
spvlink_vk_code shader_code(const char *name);
VkShaderStageFlagBits shader_stage(const char *name);
VkShaderModuleCreateInfo shader_module_info(spvlink_vk_code code);

#endif
