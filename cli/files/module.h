/* A SPIR-V file on disk, and the little that the command itself needs to know about it. */
#ifndef SPVLINK_CLI_MODULE_H
#define SPVLINK_CLI_MODULE_H

#include "cli/base/messages.h"

#include <spvlink/spvlink.h>

enum { MODULE_SIZE_LIMIT = 256 << 20, DIGEST_SIZE = 33 };

/* An entry point. A module with none of a known kind has one entry of kind 0, which the library
 * refuses. */
struct entry {
    struct module *module;
    char *name;
    spvlink_stage_kind kind;
    bool is_only;  /* of its kind in the module */
    bool is_whole; /* it stands for all the module's entry points, and has the first's kind */
    size_t number; /* scratch, for whoever works on a set of entries */
    char *output;  /* under a build's folder, where sharing is kept */
};

struct module {
    char *path;
    char *error; /* why it could not be loaded, naming it; or NULL */
    struct os_file file;
    uint32_t *words; /* NULL after module_release_words */
    size_t word_count;
    char digest[DIGEST_SIZE];
    bool is_standard_input;
    struct entry *entries; /* followed by the whole */
    size_t entry_count;
    uint32_t *spec_ids;
    size_t spec_id_count;
    spvlink_stage_options stage_options;
};

struct module *module_create(const char *path);

static inline struct entry *module_whole(const struct module *module)
{
    return &module->entries[module->entry_count];
}

static inline bool is_graphics(spvlink_stage_kind kind)
{
    return kind && kind <= SPVLINK_STAGE_FRAGMENT;
}

/* Reads the file, or sets `error` and returns false. */
bool module_load(struct module *module);
void module_destroy(struct module *module);

/* Frees the words of a loaded module, which module_words then reads again on each use. */
void module_release_words(struct module *module);

/* The words, or NULL after an error. Free `*copy` when done with them. */
const uint32_t *module_words(const struct module *module, uint32_t **copy,
                             struct messages *messages);

/* A copy in the host's byte order. */
uint32_t *words_in_host_order(const uint32_t *words, size_t word_count);

/* The offset of the next `opcode` after the instruction at `offset` (0: from the start) that has at
 * least `length` words, or 0. The words are in the host's byte order, and may be damaged. */
size_t words_find(const uint32_t *words, size_t word_count, size_t offset, uint32_t opcode,
                  size_t length);

/* The specialization ids that a module declares. The caller frees them. */
uint32_t *words_spec_ids(const uint32_t *words, size_t word_count, size_t *count);
bool has_id(const uint32_t *ids, size_t count, uint32_t id);

/* The 128 bits of XXH3, in hexadecimal. Not cryptographic. The caller frees a file's data. */
bool file_digest(const char *path, struct os_file file, char digest[DIGEST_SIZE], void **data,
                 size_t *size);
void bytes_digest(const void *data, size_t size, char digest[DIGEST_SIZE]);
void words_digest(const uint32_t *words, size_t word_count, char digest[DIGEST_SIZE]);

#endif
