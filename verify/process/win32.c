/* Windows cannot fork. The child is this program started again, which verify_start takes over. It
 * inherits one block of memory, with the state and the whole request in it. */
#include "child.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include <windows.h>

#define CHILD_ARGUMENT "--driver-process"

enum { ALIGNMENT = 16, PATH_LIMIT = 32768, WATCH_MILLISECONDS = 100 };

/* The same walk measures the block, fills it, and in the child points into it. */
struct walk {
    enum { MEASURING, WRITING, READING } purpose;
    char *block;
    size_t size;
};

/* `field` is a pointer's address. In reading it holds the parent's, of which only NULL tells. */
static void pass(struct walk *walk, const void *field, size_t size)
{
    void *data;

    memcpy(&data, field, sizeof data);
    if (!data)
        return;
    if (walk->purpose == WRITING)
        memcpy(walk->block + walk->size, data, size);
    if (walk->purpose == READING)
        memcpy((void *)field, &(void *){walk->block + walk->size}, sizeof data);
    walk->size += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

#define PASS(walk, pointer, count) pass(walk, &(pointer), (count) * sizeof *(pointer))

static void pass_text(struct walk *walk, const char *const *text)
{
    if (*text)
        pass(walk, text, strlen(walk->purpose == READING ? walk->block + walk->size : *text) + 1);
}

static void pass_stages(struct walk *walk, const spvlink_stage *const *stages, size_t count)
{
    PASS(walk, *stages, count);
    for (size_t i = 0; *stages && i < count; i++) {
        const spvlink_stage *stage = &(*stages)[i];

        PASS(walk, stage->words, stage->word_count);
        pass_text(walk, &stage->entry);
        PASS(walk, stage->options, 1);
        if (stage->options) {
            pass_text(walk, &stage->options->name);
            PASS(walk, stage->options->specs, stage->options->spec_count);
            PASS(walk, stage->options->visible_bindings, stage->options->visible_binding_count);
        }
    }
}

/* The state comes first, where the parent finds it afterwards. */
static void pass_child(struct walk *walk, const struct vf_child *child)
{
    pass(walk, &child->state, child->state_size);
    PASS(walk, child->request, 1);

    const verify_request *request = child->request;
    pass_stages(walk, &request->original, request->stage_count);
    pass_stages(walk, &request->linked, request->stage_count);
    pass_text(walk, &request->settings.device);
    PASS(walk, request->options, 1);
    PASS(walk, request->options->specs, request->options->spec_count);
    PASS(walk, request->options->keeps, request->options->keep_count);
    PASS(walk, request->options->color_targets, request->options->color_target_count);
}

struct block {
    struct vf_child child;
    uintptr_t program; /* where the parent's code lies */
    _Alignas(ALIGNMENT) char rest[];
};

double vf_clock(void)
{
    LARGE_INTEGER now, rate;

    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return (double)now.QuadPart / (double)rate.QuadPart;
}

static double seconds_of(FILETIME time)
{
    return (double)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * 1e-7;
}

static double processor_time(void)
{
    FILETIME start, end, kernel, user;

    GetProcessTimes(GetCurrentProcess(), &start, &end, &kernel, &user);
    return seconds_of(kernel) + seconds_of(user);
}

static _Noreturn void end_with(DWORD code)
{
    TerminateProcess(GetCurrentProcess(), code);
    abort();
}

void vf_set_variable(const char *name, const char *value)
{
    _putenv_s(name, value);
}

void vf_exit(void)
{
    end_with(0);
}

static SRWLOCK limit_lock = SRWLOCK_INIT;
static double processor_limit, clock_limit;

void vf_limit_time(uint32_t processor_seconds, uint32_t clock_seconds)
{
    AcquireSRWLockExclusive(&limit_lock);
    processor_limit = processor_time() + processor_seconds;
    clock_limit = vf_clock() + clock_seconds;
    ReleaseSRWLockExclusive(&limit_lock);
}

static DWORD WINAPI watch_time(void *unused)
{
    (void)unused;
    for (bool is_late = false; !is_late;) {
        Sleep(WATCH_MILLISECONDS);
        AcquireSRWLockExclusive(&limit_lock);
        is_late = clock_limit && (processor_time() > processor_limit || vf_clock() > clock_limit);
        ReleaseSRWLockExclusive(&limit_lock);
    }
    end_with(WAIT_TIMEOUT);
}

/* In place of a dialogue or a debugger. */
static LONG WINAPI on_crash(EXCEPTION_POINTERS *crash)
{
    end_with(crash->ExceptionRecord->ExceptionCode);
}

void verify_start(char **argv)
{
    if (!argv[0] || !argv[1] || !argv[2] || strcmp(argv[1], CHILD_ARGUMENT) != 0)
        return;

    HANDLE mapping = LongToHandle(strtol(argv[2], NULL, 10));
    struct block *block = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0);
    if (!block)
        return;

    struct vf_child child = block->child;
    uintptr_t shift = (uintptr_t)GetModuleHandleW(NULL) - block->program;
    child.start = (void (*)(const struct vf_child *))((uintptr_t)child.start + shift);
    child.job = (vf_job *)((uintptr_t)child.job + shift);
    pass_child(&(struct walk){READING, block->rest, 0}, &child);
    SetUnhandledExceptionFilter(on_crash);
    CreateThread(NULL, 0, watch_time, NULL, 0, NULL);
    child.start(&child);
}

static enum vf_ending ending_of(DWORD code)
{
    switch (code) {
    case WAIT_TIMEOUT:
        return VF_TIMED_OUT;
    case 1: /* what Task Manager and taskkill leave */
    case CONTROL_C_EXIT:
        return VF_KILLED;
    case EXCEPTION_ACCESS_VIOLATION:
        return VF_BAD_ACCESS;
    default:
        return VF_ENDED;
    }
}

static enum vf_ending start_and_wait(HANDLE mapping, HANDLE output)
{
    wchar_t program[PATH_LIMIT], line[64];
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = output,
                          .hStdError = output};
    PROCESS_INFORMATION child;
    DWORD code = 0;

    swprintf(line, ARRAYSIZE(line), L"spvlink " CHILD_ARGUMENT " %ld", HandleToLong(mapping));
    /* Without rasterizer threads, lavapipe keeps stores and atomics in one order. */
    SetEnvironmentVariableW(L"LP_NUM_THREADS", L"0");
    if (!GetModuleFileNameW(NULL, program, PATH_LIMIT) ||
        !CreateProcessW(program, line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child))
        return VF_NOT_STARTED;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &code);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return ending_of(code);
}

enum vf_ending vf_run_child(struct vf_child child)
{
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    struct walk measure = {MEASURING, NULL, sizeof(struct block)};
    enum vf_ending ending = VF_NOT_STARTED;

    pass_child(&measure, &child);
    HANDLE mapping =
        CreateFileMappingW(INVALID_HANDLE_VALUE, &inherited, PAGE_READWRITE,
                           (DWORD)((uint64_t)measure.size >> 32), (DWORD)measure.size, NULL);
    struct block *block = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0);
    if (block) {
        block->child = child;
        block->program = (uintptr_t)GetModuleHandleW(NULL);
        pass_child(&(struct walk){WRITING, block->rest, 0}, &child);
        ending = start_and_wait(
            mapping, child.request->settings.verbose ? GetStdHandle(STD_ERROR_HANDLE) : NULL);
        memcpy(child.state, block->rest, child.state_size);
        UnmapViewOfFile(block);
    }
    CloseHandle(mapping);
    errno = block ? ENOEXEC : ENOMEM;
    return ending;
}
