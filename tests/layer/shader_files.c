#include "shader_files.h"

#include "headless.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

spvlink_vk_code shader_code(const char *name)
{
    static struct {
        const char *name;
        spvlink_vk_code code;
    } loaded[16];
    size_t i = 0;

    while (loaded[i].name && strcmp(loaded[i].name, name) != 0)
        i++;
    if (!loaded[i].name) {
        char path[4096];

        snprintf(path, sizeof path, SHADER_FOLDER "/%s.spv", name);
        loaded[i].name = name;
        loaded[i].code.words = read_spirv(path, &loaded[i].code.word_count);
    }
    return loaded[i].code;
}

VkShaderStageFlagBits shader_stage(const char *name)
{
    const char *suffix = strrchr(name, '.') + 1;

    return strcmp(suffix, "vert") == 0   ? VK_SHADER_STAGE_VERTEX_BIT
           : strcmp(suffix, "tesc") == 0 ? VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT
           : strcmp(suffix, "tese") == 0 ? VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT
           : strcmp(suffix, "geom") == 0 ? VK_SHADER_STAGE_GEOMETRY_BIT
           : strcmp(suffix, "mesh") == 0 ? VK_SHADER_STAGE_MESH_BIT_EXT
                                         : VK_SHADER_STAGE_FRAGMENT_BIT;
}

VkShaderModuleCreateInfo shader_module_info(spvlink_vk_code code)
{
    return (VkShaderModuleCreateInfo){.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = code.word_count * sizeof(uint32_t),
                                      .pCode = code.words};
}
