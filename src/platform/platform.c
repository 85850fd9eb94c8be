/* First the Win32 half, then the POSIX half, then what is built on either. */
#ifndef _WIN32
#define _GNU_SOURCE
#endif
#include "platform.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_LIMIT = 4096, THREAD_LIMIT = 256, THREAD_STACK = 8 << 20 };

struct loop {
    atomic_size_t next;
    size_t count;
    void (*work)(void *user, size_t index);
    void *user;
};

static void run_loop(struct loop *loop)
{
    for (size_t i; (i = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->work(loop->user, i);
}

static int last_errno(void)
{
    int error = errno;
    return error ? error : EIO;
}

static int write_all(FILE *file, const void *data, size_t size)
{
    return fwrite(data, 1, size, file) == size && fflush(file) == 0 ? 0 : last_errno();
}

#ifdef _WIN32
#include <io.h>
#include <windows.h>

#include <shellapi.h>

struct wide {
    wchar_t text[PATH_LIMIT];
};

/* Text that is too long or not UTF-8 becomes empty, which names no file. */
static struct wide widen(const char *text)
{
    struct wide wide;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide.text, PATH_LIMIT))
        wide.text[0] = 0;
    return wide;
}

static char *utf16_to_utf8(const void *data, size_t size, bool big_endian, size_t *utf8_size)
{
    const unsigned char *bytes = data;
    int count = (int)(size / 2), length = 0;
    wchar_t *units = malloc(size + 1);
    char *text = units && size % 2 == 0 ? malloc(size * 2 + 1) : NULL;
    for (int i = 0; text && i < count; i++)
        units[i] = (wchar_t)(bytes[2 * i + big_endian] | bytes[2 * i + !big_endian] << 8);
    if (text && count)
        length = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, units, count, text, count * 4,
                                     NULL, NULL);
    free(units);
    if (!text || (count && !length)) {
        free(text);
        return NULL;
    }
    text[length] = 0;
    *utf8_size = (size_t)length;
    return text;
}

static char *narrow(const wchar_t *text)
{
    size_t size;
    return utf16_to_utf8(text, wcslen(text) * sizeof *text, false, &size);
}

static char *narrow_path(const wchar_t *text)
{
    char *path = narrow(text);
    for (char *at = path; at && (at = strchr(at, '\\'));)
        *at = '/';
    return path;
}

static int outcome(BOOL succeeded)
{
    switch (succeeded ? ERROR_SUCCESS : GetLastError()) {
    case ERROR_SUCCESS:
        return 0;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        return EACCES;
    case ERROR_DISK_FULL:
        return ENOSPC;
    default:
        return EIO;
    }
}

static uint64_t join_halves(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

struct os_file os_inspect(const char *path)
{
    struct os_file file = {0};
    struct wide name = widen(path);
    BY_HANDLE_FILE_INFORMATION info;
    HANDLE handle = CreateFileW(name.text, 0, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                                OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return file;
    file.kind = OS_DEVICE;
    if (GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &info)) {
        file.kind = info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER : OS_FILE;
        file.is_link = GetFileAttributesW(name.text) & FILE_ATTRIBUTE_REPARSE_POINT;
        file.volume = info.dwVolumeSerialNumber;
        file.index = join_halves(info.nFileIndexHigh, info.nFileIndexLow);
        file.size = join_halves(info.nFileSizeHigh, info.nFileSizeLow);
        file.modified =
            join_halves(info.ftLastWriteTime.dwHighDateTime, info.ftLastWriteTime.dwLowDateTime);
    }
    CloseHandle(handle);
    return file;
}

FILE *os_open(const char *path, const char *mode)
{
    return _wfopen(widen(path).text, widen(mode).text);
}

int os_lock_file(FILE *file, bool lock)
{
    /* A byte far past the end, since Windows keeps readers out of a locked range. */
    OVERLAPPED place = {.OffsetHigh = 1};
    HANDLE handle = (HANDLE)_get_osfhandle(_fileno(file));
    return outcome(lock ? LockFileEx(handle, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &place)
                        : UnlockFileEx(handle, 0, 1, 0, &place));
}

int os_truncate(FILE *file, size_t size)
{
    return _chsize(_fileno(file), (long)size) == 0 ? 0 : last_errno();
}

static bool write_unnamed(const char *folder, const char *path, const void *data, size_t size)
{
    (void)folder, (void)path, (void)data, (void)size;
    return false;
}

int os_rename(const char *from, const char *to)
{
    return outcome(MoveFileExW(widen(from).text, widen(to).text, MOVEFILE_REPLACE_EXISTING));
}

int os_remove(const char *path)
{
    return outcome(DeleteFileW(widen(path).text) || RemoveDirectoryW(widen(path).text));
}

static int make_folder(const char *path)
{
    return outcome(CreateDirectoryW(widen(path).text, NULL));
}

int os_list_folder(const char *path, void (*visit)(void *user, const char *name), void *user)
{
    char pattern[PATH_LIMIT];
    WIN32_FIND_DATAW found;
    snprintf(pattern, sizeof pattern, "%s/*", path);
    HANDLE search = FindFirstFileW(widen(pattern).text, &found);
    if (search == INVALID_HANDLE_VALUE)
        return outcome(FALSE);
    do {
        char *name = narrow(found.cFileName);
        if (name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            visit(user, name);
        free(name);
    } while (FindNextFileW(search, &found));
    FindClose(search);
    return 0;
}

char *os_current_folder(void)
{
    struct wide path;
    DWORD length = GetCurrentDirectoryW(PATH_LIMIT, path.text);
    return length && length < PATH_LIMIT ? narrow_path(path.text) : NULL;
}

char *os_own_path(void)
{
    struct wide path;
    DWORD length = GetModuleFileNameW(NULL, path.text, PATH_LIMIT);
    return length && length < PATH_LIMIT ? narrow_path(path.text) : NULL;
}

char *os_make_temporary_folder(void)
{
    struct wide parent, path;
    bool made = GetTempPathW(PATH_LIMIT, parent.text) &&
                GetTempFileNameW(parent.text, L"spv", 0, path.text) && DeleteFileW(path.text) &&
                CreateDirectoryW(path.text, NULL);
    return made ? narrow_path(path.text) : NULL;
}

struct os_mutex {
    SRWLOCK lock;
};

struct os_mutex *os_mutex_create(void)
{
    return calloc(1, sizeof(struct os_mutex));
}

void os_mutex_destroy(struct os_mutex *mutex)
{
    free(mutex);
}

void os_lock(struct os_mutex *mutex)
{
    AcquireSRWLockExclusive(&mutex->lock);
}

void os_unlock(struct os_mutex *mutex)
{
    ReleaseSRWLockExclusive(&mutex->lock);
}

typedef HANDLE thread_handle;

static DWORD WINAPI thread_main(void *loop)
{
    run_loop(loop);
    return 0;
}

static bool start_thread(thread_handle *thread, struct loop *loop)
{
    *thread = CreateThread(NULL, THREAD_STACK, thread_main, loop, STACK_SIZE_PARAM_IS_A_RESERVATION,
                           NULL);
    return *thread != NULL;
}

static void join_thread(thread_handle thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

unsigned os_processor_count(void)
{
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    return info.dwNumberOfProcessors;
}

char **os_start_program(int *argc, char **argv)
{
    int count;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    char **converted = wide ? calloc((size_t)count + 1, sizeof *converted) : NULL;
    SetConsoleOutputCP(CP_UTF8);
    for (int i = 0; converted && i < count; i++) {
        if (!(converted[i] = narrow(wide[i])))
            return argv;
    }
    LocalFree(wide);
    *argc = converted ? count : *argc;
    return converted ? converted : argv;
}

void os_hold_signals(bool hold)
{
    SetConsoleCtrlHandler(NULL, hold);
}

bool os_is_terminal(FILE *stream)
{
    DWORD mode;
    HANDLE handle = (HANDLE)_get_osfhandle(_fileno(stream));
    return GetConsoleMode(handle, &mode) &&
           SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

unsigned long os_process_id(void)
{
    return GetCurrentProcessId();
}

int os_set_environment(const char *name, const char *value)
{
    return _wputenv_s(widen(name).text, widen(value).text);
}

/* Quotes an argument so that CommandLineToArgvW gives it back, and returns the end. */
static char *quote_argument(char *to, const char *argument)
{
    *to++ = '"';
    for (const char *at = argument; *at; at++) {
        char after_backslashes = at[strspn(at, "\\")];
        if (after_backslashes == '"' || after_backslashes == 0)
            *to++ = '\\';
        *to++ = *at;
    }
    memcpy(to, "\" ", 3);
    return to + 2;
}

int os_run_program(char *const *argv, int *status)
{
    char line[PATH_LIMIT] = "", *end = line;
    for (; *argv; argv++) {
        if (2 * strlen(*argv) + 4 > (size_t)(line + sizeof line - end))
            return E2BIG;
        end = quote_argument(end, *argv);
    }
    struct wide command = widen(line);
    STARTUPINFOW start = {.cb = sizeof start};
    PROCESS_INFORMATION child;
    DWORD code = 1;
    if (!CreateProcessW(NULL, command.text, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child))
        return outcome(FALSE);
    os_hold_signals(true);
    WaitForSingleObject(child.hProcess, INFINITE);
    os_hold_signals(false);
    GetExitCodeProcess(child.hProcess, &code);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    *status = (int)code;
    return 0;
}

void *os_load_library(const char *name)
{
    return LoadLibraryW(widen(name).text);
}

os_function *os_find_function(void *library, const char *name)
{
    return (os_function *)GetProcAddress(library, name);
}

#else
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <iconv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int outcome(int returned)
{
    return returned == 0 ? 0 : last_errno();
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
            return last_errno();
    }
    return 0;
}

int os_truncate(FILE *file, size_t size)
{
    return outcome(ftruncate(fileno(file), (off_t)size));
}

/* Where the system allows it, a file gets its name only once it is whole, so that not even a
 * kill leaves part of one behind. */
static bool write_unnamed(const char *folder, const char *path, const void *data, size_t size)
{
    bool written = false;
#ifdef O_TMPFILE
    char own[32];
    int file = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    snprintf(own, sizeof own, "/proc/self/fd/%d", file);
    written = write(file, data, size) == (ssize_t)size &&
              linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
    close(file);
#else
    (void)folder, (void)path, (void)data, (void)size;
#endif
    return written;
}

int os_rename(const char *from, const char *to)
{
    return outcome(rename(from, to));
}

int os_remove(const char *path)
{
    return outcome(remove(path));
}

static int make_folder(const char *path)
{
    return outcome(mkdir(path, 0777));
}

int os_list_folder(const char *path, void (*visit)(void *user, const char *name), void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return last_errno();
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
    char path[PATH_LIMIT];
    const char *parent = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/spvlink-XXXXXX", parent && *parent ? parent : "/tmp");
    return mkdtemp(path) ? realpath(path, NULL) : NULL;
}

static char *utf16_to_utf8(const void *data, size_t size, bool big_endian, size_t *utf8_size)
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

typedef pthread_t thread_handle;

static void *thread_main(void *loop)
{
    run_loop(loop);
    return NULL;
}

static bool start_thread(thread_handle *thread, struct loop *loop)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK);
    bool started = pthread_create(thread, &attributes, thread_main, loop) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static void join_thread(thread_handle thread)
{
    pthread_join(thread, NULL);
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

void os_hold_signals(bool hold)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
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
#endif

int os_read_file(const char *path, size_t limit, void **data, size_t *size)
{
    struct os_file info = os_inspect(path);
    if (info.kind == OS_FOLDER)
        return EISDIR;
    if (info.size > limit)
        return EFBIG;
    FILE *file = os_open(path, "rb");
    if (!file)
        return last_errno();

    /* A pipe has no size, so the buffer grows until a read falls short of filling it. */
    char *buffer = NULL;
    size_t filled = 0;
    int error = 0;
    for (size_t room = (size_t)info.size + 1; !error; room *= 2) {
        char *grown = realloc(buffer, room);
        if (!grown) {
            error = ENOMEM;
            break;
        }
        buffer = grown;
        filled += fread(buffer + filled, 1, room - filled, file);
        if (ferror(file))
            error = last_errno();
        else if (filled > limit)
            error = EFBIG;
        else if (filled < room)
            break;
    }
    fclose(file);
    if (error) {
        free(buffer);
        return error;
    }
    buffer[filled] = 0;
    *data = buffer;
    *size = filled;
    return 0;
}

int os_read_text(const char *path, size_t limit, char **text)
{
    void *data = NULL;
    size_t size = 0;
    int error = os_read_file(path, limit, &data, &size);
    if (error)
        return error;

    /* Our formats start with an ASCII character, so UTF-16 shows even without its mark. */
    char *read = data;
    bool big_endian = size >= 2 && (!read[0] || memcmp(read, "\xfe\xff", 2) == 0);
    if (big_endian || (size >= 2 && (!read[1] || memcmp(read, "\xff\xfe", 2) == 0))) {
        read = utf16_to_utf8(data, size, big_endian, &size);
        free(data);
    }
    if (!read || strlen(read) != size) {
        free(read);
        return EILSEQ;
    }
    if (strncmp(read, "\xef\xbb\xbf", 3) == 0)
        memmove(read, read + 3, size - 2);
    *text = read;
    return 0;
}

int os_write_beside(const char *path, const void *data, size_t size, char **temporary)
{
    static atomic_uint serial;
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash - path) + 1 : 0;
    size_t room = (size_t)folder_length + 64;
    char folder[PATH_LIMIT], *name = malloc(room);
    if (!name)
        return ENOMEM;
    snprintf(folder, sizeof folder, "%.*s.", folder_length, path);
    snprintf(name, room, "%.*s.spvlink-%lu-%u.tmp", folder_length, path, os_process_id(),
             atomic_fetch_add(&serial, 1));

    int error = 0;
    if (!write_unnamed(folder, name, data, size)) {
        os_remove(name);
        FILE *file = os_open(name, "wb");
        error = file ? write_all(file, data, size) : last_errno();
        if (file && fclose(file) != 0 && !error)
            error = last_errno();
    }
    if (error) {
        os_remove(name);
        free(name);
        return error;
    }
    *temporary = name;
    return 0;
}

int os_write_file(const char *path, const void *data, size_t size)
{
    char *temporary = NULL;
    int error = os_write_beside(path, data, size, &temporary);
    if (error)
        return error;
    error = os_rename(temporary, path);
    if (error)
        os_remove(temporary);
    free(temporary);
    return error;
}

int os_make_folders(const char *path)
{
    char prefix[PATH_LIMIT];
    size_t length = strlen(path);
    if (length >= sizeof prefix)
        return ENAMETOOLONG;
    if (os_inspect(path).kind == OS_FOLDER)
        return 0;

    /* Only the last outcome counts: a drive, a server or another thread may refuse the others. */
    int error = 0;
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        memcpy(prefix, path, end);
        prefix[end] = 0;
        int made = make_folder(prefix);
        if (made != ENOENT || !error || error == EEXIST)
            error = made;
    }
    if (os_inspect(path).kind == OS_FOLDER)
        return 0;
    return error && error != EEXIST ? error : ENOTDIR;
}

void os_parallel_for(size_t count, unsigned threads, void (*work)(void *user, size_t index),
                     void *user)
{
    struct loop loop = {.count = count, .work = work, .user = user};
    thread_handle helpers[THREAD_LIMIT];
    size_t started = 0;
    while (started + 1 < threads && started + 1 < count && started < THREAD_LIMIT &&
           start_thread(&helpers[started], &loop))
        started++;
    run_loop(&loop);
    while (started)
        join_thread(helpers[--started]);
}
