/* The layer's settings. */
#ifndef SPVLINK_LAYER_SETTINGS_H
#define SPVLINK_LAYER_SETTINGS_H

#include "platform/platform.h"

#include <vulkan/vulkan_core.h>

enum { PATH_SIZE = 4096 };

/* Paths are absolute, since programs change their folder, and empty where not set. */
struct layer_settings {
    uint32_t flags; /* the library's */
    bool log;
    char report_dir[PATH_SIZE], capture_dir[PATH_SIZE];
    char log_file[PATH_SIZE]; /* empty: standard error */
};

/* The environment wins over vk_layer_settings.txt, which wins over VK_EXT_layer_settings.
 * Makes the folders that they name. A bad value gets a warning and is ignored. */
void layer_settings_load(struct layer_settings *settings, const VkInstanceCreateInfo *info);

/* False if the result does not fit. */
bool join_path(char path[PATH_SIZE], const char *folder, const char *name);

#endif
