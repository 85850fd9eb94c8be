/* Everything that the front ends need from the operating system, on POSIX and Win32.
 *
 * Paths are UTF-8. A function that returns int gives 0 or an errno value. Returned strings and
 * buffers are the caller's to free; NULL means failure. Nothing here prints or exits.
 */
#ifndef SPVLINK_PLATFORM_H
#define SPVLINK_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __MINGW_PRINTF_FORMAT
#define OS_PRINTF(string, first) __attribute__((format(__MINGW_PRINTF_FORMAT, string, first)))
#elif defined(__GNUC__)
#define OS_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define OS_PRINTF(string, first)
#endif

/* OS_HAS_DRIVES: whether paths may start with a drive or server, and use backslashes.
 * OS_EXPORT marks what a loadable module exports, where no .def file does. */
#ifdef _WIN32
#define OS_HAS_DRIVES true
#define OS_LIST_SEPARATOR ";"
#define OS_EXPORT
#else
#define OS_HAS_DRIVES false
#define OS_LIST_SEPARATOR ":"
#define OS_EXPORT __attribute__((visibility("default")))
#endif

/* Whether two names that differ only in case are usually one file. */
#if defined(_WIN32) || defined(__APPLE__)
#define OS_IGNORES_CASE true
#else
#define OS_IGNORES_CASE false
#endif

enum os_file_kind { OS_MISSING, OS_FILE, OS_FOLDER, OS_DEVICE };

/* Describes what a path leads to, through any symbolic link. */
struct os_file {
    enum os_file_kind kind;
    bool is_link;
    uint64_t volume, index; /* together, the file's identity */
    uint64_t size, modified;
};

/* The length of the "/", "C:/" or "//" that an absolute path starts with; otherwise 0. */
size_t os_root_length(const char *path);

struct os_file os_inspect(const char *path);
FILE *os_open(const char *path, const char *mode);

/* A zero byte follows the data. EFBIG if there are more than `limit` bytes. */
int os_read_file(const char *path, size_t limit, void **data, size_t *size);
int os_read_inspected(const char *path, struct os_file info, size_t limit, void **data,
                      size_t *size);

/* The same for the rest of a stream; `expected` is a guess at its size. */
int os_read_stream(FILE *file, size_t expected, size_t limit, void **data, size_t *size);

/* A file in UTF-8 or UTF-16, as UTF-8 without a byte-order mark. EILSEQ if it is not text. */
int os_read_text(const char *path, size_t limit, char **text);

/* Waits until no other thread or process holds the file's lock, or frees it. */
int os_lock_file(FILE *file, bool lock);
int os_truncate(FILE *file, size_t size);

/* Waits until no other process has the folder reserved, and reserves it until this one ends. Does
 * nothing where the file system has no locks. */
void os_reserve_folder(const char *path);

/* Where a symbolic link points, perhaps relative to its folder; NULL for anything else. */
char *os_link_target(const char *path);

/* A hidden name beside `path`, of this process's own. */
char *os_temporary_name(const char *path);

/* Whether a file's name is such a name, of a process that has ended or that had this one's id. */
bool os_is_abandoned(const char *name);

/* Writes a file that does not exist yet, and leaves none on failure. Allocates nothing. */
int os_write_new(const char *path, const void *data, size_t size);
int os_rename(const char *from, const char *to);

/* Replaces `path` in one step: no reader sees half of it. */
int os_write_file(const char *path, const void *data, size_t size);

/* Removes a file or an empty folder. */
int os_remove(const char *path);

/* Makes the folder and any that are missing above it. */
int os_make_folders(const char *path);

/* Visits each name but "." and "..", in no particular order. */
int os_list_folder(const char *path, void (*visit)(void *user, const char *name), void *user);

/* These three return absolute paths with forward slashes. */
char *os_current_folder(void);
char *os_own_path(void);
char *os_make_temporary_folder(void);

struct os_mutex;
struct os_mutex *os_mutex_create(void);
void os_mutex_destroy(struct os_mutex *mutex);
void os_lock(struct os_mutex *mutex);
void os_unlock(struct os_mutex *mutex);

/* Calls `work` for each index below `count`, on up to `threads` threads, and waits. */
void os_parallel_for(size_t count, unsigned threads, void (*work)(void *user, size_t index),
                     void *user);
unsigned os_processor_count(void);

/* Readies a command-line program, and returns its arguments as UTF-8, not to be freed. */
char **os_start_program(int *argc, char **argv);

/* When the process is asked to end, as by Ctrl-C, `clean_up` runs first, as a signal's handler. */
void os_on_interrupt(void (*clean_up)(void));

/* While any thread holds them, `clean_up` waits. Meanwhile the thread must not allocate or lock. */
void os_hold_signals(bool hold);

/* Runs `clean_up`, and ends the process at once. */
_Noreturn void os_abandon(int status);

/* Call once. If a thread then crashes while it has a message, which NULL takes back, the message is
 * printed and the process is abandoned. Any other crash is left as it is. */
void os_catch_crashes(void);
void os_explain_crash(const char *message);

/* Whether the stream is a terminal that understands escape sequences. */
bool os_is_terminal(FILE *stream);

unsigned long os_process_id(void);

/* NULL if the variable is not set. Unlike getenv's on Windows, the value is UTF-8. */
char *os_environment(const char *name);
int os_set_environment(const char *name, const char *value);

/* Runs a program found on PATH and waits. `*status` is its exit status, or 128 plus a signal. */
int os_run_program(char *const *argv, int *status);

typedef void os_function(void);
void *os_load_library(const char *name);
os_function *os_find_function(void *library, const char *name);

#endif
