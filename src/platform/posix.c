/* The platform on POSIX systems. */
#define _GNU_SOURCE
#include "native.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <iconv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int outcome(int returned)
{
    return returned == 0 ? 0 : os_last_errno();
}

struct os_file os_inspect(const char *path)
{
    struct os_file file = {0};
    struct stat info;
    if (lstat(path, &info) != 0)
        return file;
    file.is_link = S_ISLNK(info.st_mode);
    if (file.is_link && stat(path, &info) != 0)
        return file;
    file.kind = S_ISDIR(info.st_mode) ? OS_FOLDER : OS_DEVICE;
    if (S_ISREG(info.st_mode))
        file.kind = OS_FILE;
    file.volume = info.st_dev;
    file.index = info.st_ino;
    file.size = (uint64_t)info.st_size;
    file.modified = (uint64_t)info.st_mtim.tv_sec * 1000000000U + (uint64_t)info.st_mtim.tv_nsec;
    return file;
}

FILE *os_open(const char *path, const char *mode)
{
    return fopen(path, mode);
}

int os_lock_file(FILE *file, bool lock)
{
    while (flock(fileno(file), lock ? LOCK_EX : LOCK_UN) != 0) {
        if (errno != EINTR)
            return os_last_errno();
    }
    return 0;
}

int os_truncate(FILE *file, size_t size)
{
    return outcome(ftruncate(fileno(file), (off_t)size));
}

void os_reserve_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_CLOEXEC);
    while (folder >= 0 && flock(folder, LOCK_EX) != 0 && errno == EINTR)
        continue;
}

char *os_link_target(const char *path)
{
    char target[OS_PATH_LIMIT];
    ssize_t length = readlink(path, target, sizeof target);
    return length > 0 ? strndup(target, (size_t)length) : NULL;
}

static int write_all(int file, const char *data, size_t size)
{
    for (ssize_t written; size; data += written, size -= (size_t)written) {
        if ((written = write(file, data, size)) <= 0)
            return os_last_errno();
    }
    return 0;
}

/* The file gets its name only once it is whole, so that not even a kill leaves part of one. */
static bool write_unnamed(const char *path, const void *data, size_t size)
{
    bool written = false;
#ifdef O_TMPFILE
    char own[32], folder[OS_PATH_LIMIT];
    const char *slash = strrchr(path, '/');
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash - path) + 1 : 0, path);
    int file = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    snprintf(own, sizeof own, "/proc/self/fd/%d", file);
    written = write_all(file, data, size) == 0 &&
              linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
    close(file);
#else
    (void)path, (void)data, (void)size;
#endif
    return written;
}

int os_write_new(const char *path, const void *data, size_t size)
{
    if (write_unnamed(path, data, size))
        return 0;
    int file = open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (file < 0)
        return os_last_errno();
    int error = write_all(file, data, size);
    if (close(file) != 0 && !error)
        error = os_last_errno();
    if (error)
        unlink(path);
    return error;
}

int os_rename(const char *from, const char *to)
{
    return outcome(rename(from, to));
}

int os_remove(const char *path)
{
    return outcome(remove(path));
}

int os_make_folder(const char *path)
{
    return outcome(mkdir(path, 0777));
}

int os_list_folder(const char *path, void (*visit)(void *user, const char *name), void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return os_last_errno();
    for (const struct dirent *item; (item = readdir(folder));) {
        if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0)
            visit(user, item->d_name);
    }
    return outcome(closedir(folder));
}

char *os_current_folder(void)
{
    return realpath(".", NULL);
}

char *os_own_path(void)
{
    return realpath("/proc/self/exe", NULL);
}

char *os_make_temporary_folder(void)
{
    char path[OS_PATH_LIMIT];
    const char *parent = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/spvlink-XXXXXX", parent && *parent ? parent : "/tmp");
    return mkdtemp(path) ? realpath(path, NULL) : NULL;
}

char *os_utf16_to_utf8(const void *data, size_t size, bool big_endian, size_t *utf8_size)
{
    iconv_t converter = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)converter == -1)
        return NULL;
    size_t room = size * 2;
    char *text = malloc(room + 1), *to = text, *from = (char *)data;
    if (text && iconv(converter, &from, &size, &to, &room) != (size_t)-1) {
        *to = 0;
        *utf8_size = (size_t)(to - text);
    } else {
        free(text);
        text = NULL;
    }
    iconv_close(converter);
    return text;
}

struct os_mutex {
    pthread_mutex_t lock;
};

struct os_mutex *os_mutex_create(void)
{
    struct os_mutex *mutex = malloc(sizeof *mutex);
    if (mutex && pthread_mutex_init(&mutex->lock, NULL) == 0)
        return mutex;
    free(mutex);
    return NULL;
}

void os_mutex_destroy(struct os_mutex *mutex)
{
    if (mutex)
        pthread_mutex_destroy(&mutex->lock);
    free(mutex);
}

void os_lock(struct os_mutex *mutex)
{
    pthread_mutex_lock(&mutex->lock);
}

void os_unlock(struct os_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->lock);
}

static void *thread_main(void *task)
{
    os_run_task(task);
    return NULL;
}

void os_run_with_helpers(struct os_task *task, size_t helpers)
{
    pthread_t threads[OS_MOST_HELPERS];
    pthread_attr_t attributes;
    size_t started = 0;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, OS_THREAD_STACK);
    while (started < helpers &&
           pthread_create(&threads[started], &attributes, thread_main, task) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    os_run_task(task);
    while (started--)
        pthread_join(threads[started], NULL);
}

unsigned os_processor_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Win32 changes it. */
char **os_start_program(int *argc, char **argv)
{
    (void)argc;
    signal(SIGXFSZ, SIG_IGN); /* past a limit on file size, a write fails as on a full disk */
    return argv;
}

static const int interrupts[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU};
enum { INTERRUPT_COUNT = sizeof interrupts / sizeof *interrupts };

static sigset_t interrupt_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < INTERRUPT_COUNT; i++)
        sigaddset(&set, interrupts[i]);
    return set;
}

static void on_interrupt(int number)
{
    os_wind_down();
    signal(number, SIG_DFL);
    raise(number);
}

void os_catch_interrupts(void)
{
    struct sigaction before, action = {.sa_handler = on_interrupt, .sa_mask = interrupt_set()};
    for (size_t i = 0; i < INTERRUPT_COUNT; i++) {
        if (sigaction(interrupts[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(interrupts[i], &action, NULL);
    }
}

void os_block_interrupts(bool block)
{
    sigset_t set = interrupt_set();
    pthread_sigmask(block ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

void os_pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

bool os_process_exists(unsigned long id)
{
    return id <= INT32_MAX && (kill((pid_t)id, 0) == 0 || errno != ESRCH);
}

bool os_is_terminal(FILE *stream)
{
    const char *name = getenv("TERM");
    return isatty(fileno(stream)) && !(name && strcmp(name, "dumb") == 0);
}

unsigned long os_process_id(void)
{
    return (unsigned long)getpid();
}

char *os_environment(const char *name)
{
    const char *value = getenv(name);
    return value ? strdup(value) : NULL;
}

int os_set_environment(const char *name, const char *value)
{
    return outcome(setenv(name, value, 1));
}

int os_run_program(char *const *argv, int *status)
{
    pid_t child;
    int raw = 0, error = posix_spawnp(&child, argv[0], NULL, NULL, argv, environ);
    if (error)
        return error;
    /* Ctrl-C ends the child, and leaves the caller to finish its work. */
    void (*previous)(int) = signal(SIGINT, SIG_IGN);
    while (!error && waitpid(child, &raw, 0) < 0)
        error = errno == EINTR ? 0 : errno;
    signal(SIGINT, previous);
    *status = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
    return error;
}

void *os_load_library(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

os_function *os_find_function(void *library, const char *name)
{
    union {
        void *object;
        os_function *function;
    } symbol = {dlsym(library, name)};
    return symbol.function;
}
