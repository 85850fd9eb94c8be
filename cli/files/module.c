#include "module.h"

#include <errno.h>
#include <inttypes.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { HEADER_WORDS = 5, ENTRY_POINT_LIMIT = 1 << 16 };

static uint32_t swap_bytes(uint32_t word)
{
    return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
}

uint32_t *words_in_host_order(const uint32_t *words, size_t word_count)
{
    uint32_t *copy = duplicate(words, word_count * sizeof *words);
    for (size_t i = 0; i < word_count && words[0] != SpvMagicNumber; i++)
        copy[i] = swap_bytes(words[i]);
    return copy;
}

size_t words_find(const uint32_t *words, size_t word_count, size_t offset, uint32_t opcode,
                  size_t length)
{
    size_t at = offset ? offset + (words[offset] >> SpvWordCountShift) : HEADER_WORDS;
    while (at < word_count) {
        size_t own_length = words[at] >> SpvWordCountShift;
        if (!own_length || own_length > word_count - at)
            break;
        if ((words[at] & SpvOpCodeMask) == opcode && own_length >= length)
            return at;
        at += own_length;
    }
    return 0;
}

uint32_t *words_spec_ids(const uint32_t *words, size_t word_count, size_t *count)
{
    enum { DECORATION = 2, VALUE = 3 };
    uint32_t *copy = NULL, *ids = NULL;
    if (word_count && words[0] != SpvMagicNumber)
        words = copy = words_in_host_order(words, word_count);
    *count = 0;
    size_t code = words_find(words, word_count, 0, SpvOpFunction, 1);
    for (size_t at = 0;
         (at = words_find(words, code ? code : word_count, at, SpvOpDecorate, VALUE + 1));) {
        if (words[at + DECORATION] == SpvDecorationSpecId) {
            ids = with_room(ids, *count, sizeof *ids);
            ids[(*count)++] = words[at + VALUE];
        }
    }
    free(copy);
    return ids;
}

bool has_id(const uint32_t *ids, size_t count, uint32_t id)
{
    while (count && ids[count - 1] != id)
        count--;
    return count > 0;
}

void words_digest(const uint32_t *words, size_t word_count, char digest[DIGEST_SIZE])
{
    bytes_digest(words, word_count * sizeof *words, digest);
}

bool file_digest(const char *path, struct os_file file, char digest[DIGEST_SIZE], void **data,
                 size_t *size)
{
    *data = NULL;
    if (file.kind != OS_FILE || os_read_inspected(path, file, MODULE_SIZE_LIMIT, data, size) != 0)
        return false;
    bytes_digest(*data, *size, digest);
    return true;
}

void bytes_digest(const void *data, size_t size, char digest[DIGEST_SIZE])
{
    XXH128_hash_t hash = XXH3_128bits(data, size);
    snprintf(digest, DIGEST_SIZE, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

struct module *module_create(const char *path)
{
    struct module *module = allocate(1, sizeof *module);
    module->path = copy_string(path);
    module->stage_options.struct_size = sizeof module->stage_options;
    module->stage_options.name = module->path;
    return module;
}

/* Why `data`, which ends with a zero byte, is not a module; NULL if it may be one. */
static const char *why_not_spirv(const char *data, size_t size)
{
    uint32_t magic = 0;
    memcpy(&magic, data, size < sizeof magic ? size : sizeof magic);
    if (!size)
        return "the file is empty";
    if (magic == SpvMagicNumber || magic == swap_bytes(SpvMagicNumber)) {
        if (size % sizeof magic)
            return "the module is truncated or damaged: its size is not a multiple of 4 bytes";
        return size < HEADER_WORDS * sizeof magic ? "the module is truncated in its header" : NULL;
    }
    if (strncmp(data, "DXBC", 4) == 0)
        return "this is DirectX bytecode, not SPIR-V; compile the source with \"dxc -spirv\"";
    if (size > 4 && memcmp(data, "\xff\xfe\x03\x00", 4) == 0)
        return "the module was saved as UTF-16 text, as by \">\" in PowerShell; let the compiler "
               "write the file";
    if (strlen(data) != size)
        return "not a SPIR-V module: it does not start with the magic number 0x07230203";
    if (strstr(data, "OpCapability") || strstr(data, "OpMemoryModel") || strstr(data, "; SPIR-V"))
        return "this is SPIR-V assembly text; assemble it with \"spirv-as FILE -o FILE.spv\"";
    if (strstr(data, "#version"))
        return "this is GLSL source, not SPIR-V; compile it with "
               "\"glslangValidator -V FILE -o FILE.spv\"";
    if (strstr(data, "\"pipelines\""))
        return "this is a manifest, not SPIR-V; use \"spvlink build FILE -o DIR\"";
    return "this is text, not SPIR-V; compile shaders first, with \"glslangValidator -V\" for "
           "GLSL, "
           "\"dxc -spirv\" for HLSL or \"slangc -target spirv\" for Slang";
}

/* How many zero bytes stand where the next instruction should, up to the end of the file. */
static size_t trailing_zeros(const uint32_t *words, size_t size, bool *is_whole)
{
    const char *bytes = (const char *)words;
    size_t count = size / sizeof *words, at = HEADER_WORDS;
    if (count < HEADER_WORDS || (words[count - 1] && size % sizeof *words == 0))
        return 0;
    bool is_swapped = words[0] == swap_bytes(SpvMagicNumber);
    if (!is_swapped && words[0] != SpvMagicNumber)
        return 0;
    while (at < count && words[at]) {
        uint32_t first = is_swapped ? swap_bytes(words[at]) : words[at];
        if (first >> SpvWordCountShift == 0)
            return 0;
        *is_whole = (first & SpvOpCodeMask) == SpvOpFunctionEnd;
        at += first >> SpvWordCountShift;
    }
    size_t start = at * sizeof *words, end = start;
    while (end < size && !bytes[end])
        end++;
    return end == size ? size - start : 0;
}

/* Returns NULL, or an error that the caller frees. */
static char *read_words(const struct module *module, uint32_t **words, size_t *word_count)
{
    const char *path = module->path;
    void *data;
    size_t size;
    int error = module->is_standard_input
                    ? os_read_stream(stdin, 0, MODULE_SIZE_LIMIT, &data, &size)
                    : os_read_inspected(path, module->file, MODULE_SIZE_LIMIT, &data, &size);
    if (error == EFBIG)
        return format("%s: larger than the limit of %d MiB", path, MODULE_SIZE_LIMIT >> 20);
    if (error == EISDIR)
        return format("%s: this is a folder; \"spvlink build\" links a folder", path);
    if (error)
        return format("%s: cannot read it: %s", path, strerror(error));
    bool is_whole = false;
    size_t zeros = trailing_zeros(data, size, &is_whole);
    if (zeros) {
        free(data);
        return is_whole
                   ? format("%s: %zu zero byte%s of padding after the module's end, which SPIR-V "
                            "does not allow; cut the file to %zu bytes",
                            path, zeros, plural(zeros), size - zeros)
                   : format(
                         "%s: the module is truncated: from byte %zu on, the file holds only zeros",
                         path, size - zeros);
    }
    const char *reason = why_not_spirv(data, size);
    if (reason) {
        free(data);
        return format("%s: %s", path, reason);
    }
    *words = data;
    *word_count = size / sizeof **words;
    return NULL;
}

static void list_entries(struct module *module, size_t count)
{
    size_t of_kind[SPVLINK_STAGE_CALLABLE + 1] = {0};
    spvlink_entry_point *points = allocate(count, sizeof *points);
    spvlink_entry_points(module->words, module->word_count, points, count);
    for (size_t i = 0; i < count; i++)
        of_kind[points[i].kind]++;

    module->entries = allocate(count + 2, sizeof *module->entries);
    for (size_t i = 0; i < count; i++) {
        if (points[i].kind) {
            module->entries[module->entry_count++] = (struct entry){
                .module = module,
                .name = copy_string(points[i].name),
                .kind = points[i].kind,
                .is_only = of_kind[points[i].kind] == 1,
            };
        }
    }
    if (!module->entry_count)
        module->entries[module->entry_count++] = (struct entry){.module = module};
    *module_whole(module) = (struct entry){
        .module = module, .kind = module->entries[0].kind, .is_only = true, .is_whole = true};
    free(points);
}

bool module_load(struct module *module)
{
    module->file = os_inspect(module->path);
    module->error = read_words(module, &module->words, &module->word_count);
    if (module->error)
        return false;
    size_t count = spvlink_entry_points(module->words, module->word_count, NULL, 0);
    if (count > ENTRY_POINT_LIMIT) {
        module->error = format("%s: more than %d entry points", module->path, ENTRY_POINT_LIMIT);
        return false;
    }
    list_entries(module, count);
    words_digest(module->words, module->word_count, module->digest);
    module->spec_ids = words_spec_ids(module->words, module->word_count, &module->spec_id_count);
    return true;
}

void module_destroy(struct module *module)
{
    for (size_t i = 0; module->entries && i <= module->entry_count; i++) {
        free(module->entries[i].name);
        free(module->entries[i].output);
    }
    free(module->entries);
    free(module->spec_ids);
    free(module->words);
    free(module->error);
    free(module->path);
    free(module);
}

void module_release_words(struct module *module)
{
    free(module->words);
    module->words = NULL;
}

const uint32_t *module_words(const struct module *module, uint32_t **copy,
                             struct messages *messages)
{
    *copy = NULL;
    if (module->words)
        return module->words;

    char digest[DIGEST_SIZE];
    size_t word_count = 0;
    char *error = read_words(module, copy, &word_count);
    if (error) {
        fail(messages, "%s", error);
        free(error);
        return NULL;
    }
    words_digest(*copy, word_count, digest);
    if (strcmp(digest, module->digest) == 0)
        return *copy;
    fail(messages, "%s: the file changed during the build", module->path);
    return NULL;
}
