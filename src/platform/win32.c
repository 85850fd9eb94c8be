/* The platform on Windows. */
#include "native.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <shellapi.h>

struct wide {
    wchar_t text[OS_PATH_LIMIT];
};

/* Text that is too long or not UTF-8 becomes empty, which names no file. */
static struct wide widen(const char *text)
{
    struct wide wide;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide.text, OS_PATH_LIMIT))
        wide.text[0] = 0;
    return wide;
}

/* Only an absolute path with the prefix \\?\ may be longer than MAX_PATH. */
static struct wide widen_path(const char *path)
{
    struct wide whole, prefixed = {{0}};
    DWORD length = GetFullPathNameW(widen(path).text, OS_PATH_LIMIT, whole.text, NULL);
    if (!length || length >= OS_PATH_LIMIT - sizeof "\\\\?\\UNC")
        return prefixed;
    if (wcsncmp(whole.text, L"\\\\?\\", 4) == 0 || wcsncmp(whole.text, L"\\\\.\\", 4) == 0)
        return whole;
    bool names_server = whole.text[0] == L'\\';
    wcscpy(prefixed.text, names_server ? L"\\\\?\\UNC" : L"\\\\?\\");
    wcscat(prefixed.text, whole.text + names_server);
    return prefixed;
}

char *os_utf16_to_utf8(const void *data, size_t size, bool big_endian, size_t *utf8_size)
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
    return os_utf16_to_utf8(text, wcslen(text) * sizeof *text, false, &size);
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
    case ERROR_ALREADY_EXISTS:
    case ERROR_FILE_EXISTS:
        return EEXIST;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_INVALID_NAME:
        return EINVAL;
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

/* For questions about a file or folder. It keeps nobody from replacing that. */
static HANDLE open_to_ask(const struct wide *path)
{
    return CreateFileW(path->text, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

struct os_file os_inspect(const char *path)
{
    struct os_file file = {0};
    struct wide name = widen_path(path);
    BY_HANDLE_FILE_INFORMATION info;
    HANDLE handle = open_to_ask(&name);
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
    return _wfopen(widen_path(path).text, widen(mode).text);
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
    return _chsize(_fileno(file), (long)size) == 0 ? 0 : os_last_errno();
}

void os_reserve_folder(const char *path)
{
    char name[64];
    struct os_file folder = os_inspect(path);
    snprintf(name, sizeof name, "spvlink-%" PRIx64 "-%" PRIx64, folder.volume, folder.index);
    HANDLE mutex = CreateMutexA(NULL, FALSE, name);
    if (mutex)
        WaitForSingleObject(mutex, INFINITE);
}

char *os_link_target(const char *path)
{
    struct wide target = widen_path(path);
    if (!os_inspect(path).is_link)
        return NULL;
    HANDLE handle = open_to_ask(&target);
    DWORD length = GetFinalPathNameByHandleW(handle, target.text, OS_PATH_LIMIT, 0);
    CloseHandle(handle);
    if (!length || length >= OS_PATH_LIMIT)
        return NULL;
    if (wcsncmp(target.text, L"\\\\?\\UNC\\", 8) != 0)
        return narrow_path(target.text + 4);
    target.text[6] = L'\\';
    return narrow_path(target.text + 6);
}

int os_write_new(const char *path, const void *data, size_t size)
{
    DWORD written;
    HANDLE file = CreateFileW(widen_path(path).text, GENERIC_WRITE, 0, NULL, CREATE_NEW, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return outcome(FALSE);
    int error =
        size > MAXDWORD ? EFBIG : outcome(WriteFile(file, data, (DWORD)size, &written, NULL));
    CloseHandle(file);
    if (error)
        os_remove(path);
    return error;
}

int os_rename(const char *from, const char *to)
{
    return outcome(
        MoveFileExW(widen_path(from).text, widen_path(to).text, MOVEFILE_REPLACE_EXISTING));
}

int os_remove(const char *path)
{
    return outcome(DeleteFileW(widen_path(path).text) || RemoveDirectoryW(widen_path(path).text));
}

int os_make_folder(const char *path)
{
    return outcome(CreateDirectoryW(widen_path(path).text, NULL));
}

int os_list_folder(const char *path, void (*visit)(void *user, const char *name), void *user)
{
    char pattern[OS_PATH_LIMIT];
    WIN32_FIND_DATAW found;
    snprintf(pattern, sizeof pattern, "%s/*", path);
    HANDLE search = FindFirstFileW(widen_path(pattern).text, &found);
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
    DWORD length = GetCurrentDirectoryW(OS_PATH_LIMIT, path.text);
    return length && length < OS_PATH_LIMIT ? narrow_path(path.text) : NULL;
}

char *os_own_path(void)
{
    struct wide path;
    DWORD length = GetModuleFileNameW(NULL, path.text, OS_PATH_LIMIT);
    return length && length < OS_PATH_LIMIT ? narrow_path(path.text) : NULL;
}

char *os_make_temporary_folder(void)
{
    struct wide parent, path;
    bool made = GetTempPathW(OS_PATH_LIMIT, parent.text) &&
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

static DWORD WINAPI thread_main(void *task)
{
    os_run_task(task);
    return 0;
}

void os_run_with_helpers(struct os_task *task, size_t helpers)
{
    HANDLE threads[OS_MOST_HELPERS];
    size_t started = 0;
    while (started < helpers &&
           (threads[started] = CreateThread(NULL, OS_THREAD_STACK, thread_main, task,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL)))
        started++;
    os_run_task(task);
    while (started--) {
        WaitForSingleObject(threads[started], INFINITE);
        CloseHandle(threads[started]);
    }
}

unsigned os_processor_count(void)
{
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    return info.dwNumberOfProcessors;
}

static UINT console_code_page;

/* The console outlives us, and the shell expects its own code page there. */
static void restore_console(void)
{
    SetConsoleOutputCP(console_code_page);
}

char **os_start_program(int *argc, char **argv)
{
    int count;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    char **converted = wide ? calloc((size_t)count + 1, sizeof *converted) : NULL;
    console_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
    /* Modules pass through these, and text is the same on every system. */
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    for (int i = 0; converted && i < count; i++) {
        if (!(converted[i] = narrow(wide[i])))
            return argv;
    }
    LocalFree(wide);
    *argc = converted ? count : *argc;
    return converted ? converted : argv;
}

static BOOL WINAPI on_interrupt(DWORD event)
{
    (void)event;
    os_wind_down();
    restore_console();
    return FALSE;
}

void os_catch_interrupts(void)
{
    SetConsoleCtrlHandler(on_interrupt, TRUE);
}

/* The handler has a thread of its own. */
void os_block_interrupts(bool block)
{
    (void)block;
}

void os_pause_briefly(void)
{
    Sleep(1);
}

bool os_process_exists(unsigned long id)
{
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, id);
    if (!process)
        return GetLastError() != ERROR_INVALID_PARAMETER;
    bool is_running = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
    CloseHandle(process);
    return is_running;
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

char *os_environment(const char *name)
{
    DWORD room = GetEnvironmentVariableW(widen(name).text, NULL, 0);
    wchar_t *wide = room ? calloc(room, sizeof *wide) : NULL;
    bool fits = wide && GetEnvironmentVariableW(widen(name).text, wide, room) < room;
    char *value = fits ? narrow(wide) : NULL;
    free(wide);
    return value;
}

int os_set_environment(const char *name, const char *value)
{
    return outcome(SetEnvironmentVariableW(widen(name).text, widen(value).text));
}

/* Quotes an argument so that CommandLineToArgvW gives it back, and returns the end. */
static char *quote_argument(char *to, const char *argument)
{
    /* cmd.exe, for one, does not take its own words in quotes. */
    if (*argument && !strpbrk(argument, " \t\n\v\""))
        return to + snprintf(to, strlen(argument) + 2, "%s ", argument);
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
    char line[OS_PATH_LIMIT] = "", *end = line;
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
    SetConsoleCtrlHandler(NULL, TRUE); /* Ctrl-C ends the child alone */
    WaitForSingleObject(child.hProcess, INFINITE);
    SetConsoleCtrlHandler(NULL, FALSE);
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
