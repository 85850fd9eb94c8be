/* Memory for the command. When it runs out, the command says so and exits. */
#ifndef SPVLINK_CLI_ALLOCATION_H
#define SPVLINK_CLI_ALLOCATION_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Returns `pointer`, the result of an allocation, unless it is NULL. */
void *checked(void *pointer);

/* Zero-filled. */
void *allocate(size_t count, size_t size);
void *duplicate(const void *data, size_t size);

/* Makes room for one more item in an array that only this function has ever sized. */
void *with_room(void *items, size_t count, size_t size);

#endif
