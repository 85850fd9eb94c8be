#include "ir/grammar.h"

#include <stdlib.h>
#include <string.h>

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int compare_op(const void *op, const void *info)
{
    return compare_numbers(*(const uint32_t *)op, ((const struct sl_op_info *)info)->op);
}

const struct sl_op_info *sl_find_sparse_op(uint32_t op)
{
    const struct sl_op_info *found = bsearch(&op, sl_ops, sl_op_count, sizeof *sl_ops, compare_op);
    return found ? found : &sl_ops[sl_op_count];
}

const char *sl_op_name(uint32_t op)
{
    return sl_op_names[sl_op_info(op) - sl_ops];
}

static int compare_enumerant(const void *value, const void *enumerant)
{
    return compare_numbers(*(const uint32_t *)value,
                           ((const struct sl_enumerant *)enumerant)->value);
}

const struct sl_enumerant *sl_find_enumerant(const struct sl_enumeration *enumeration,
                                             uint32_t value)
{
    return bsearch(&value, enumeration->values, enumeration->count, sizeof *enumeration->values,
                   compare_enumerant);
}

static int compare_extension(const void *name, const void *extension)
{
    return strcmp(name, ((const struct sl_extension *)extension)->name);
}

const struct sl_extension *sl_find_extension(const char *name)
{
    return bsearch(name, sl_extensions, sl_extension_count, sizeof *sl_extensions,
                   compare_extension);
}
