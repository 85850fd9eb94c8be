/* Paths as text, with forward slashes. A `char *` result is the caller's to free. */
#ifndef SPVLINK_CLI_PATHS_H
#define SPVLINK_CLI_PATHS_H

/* `path` itself if it is absolute or `folder` is empty. */
char *path_join(const char *folder, const char *path);

/* Absolute, and without ".", ".." or repeated slashes. Symbolic links are not followed. */
char *path_normalize(const char *path);

/* The same, but through symbolic links: where the path leads once its missing folders are made. */
char *path_resolve(const char *path);

/* The way from a folder to a path, by their normalized forms; absolute if there is none. */
char *path_relative(const char *folder, const char *path);

const char *path_name(const char *path);

/* "" for a bare name. */
char *path_folder(const char *path);

/* Without the name's last extension. */
char *path_stem(const char *path);

/* Turns the system's own separators into forward slashes. */
void path_use_slashes(char *path);

#endif
