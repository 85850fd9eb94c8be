/* Reports, as people read them: the summary, the grids and the page. */
#ifndef SPVLINK_CLI_PRESENT_H
#define SPVLINK_CLI_PRESENT_H

#include "cli/options/arguments.h"

/* Members of a report; 0 or "" if they are absent. */
size_t number_at(const json_t *object, const char *key);
const char *string_at(const json_t *object, const char *key);

/* A variable's name, or its type if it has none. */
const char *variable_label(const json_t *variable);

/* Standard output, unless a file is to be written there. */
FILE *summary_stream(const struct arguments *arguments);

/* Prints "BEFORE -> AFTER UNIT (-N%)". */
void print_change(FILE *stream, size_t before, size_t after, const char *unit);
void print_summary(FILE *stream, const json_t *report);

/* For each boundary, {"title", "rows"}. A row is [location, cells before, cells after, names
 * before, names after], with a character for each of the four cells. */
json_t *grids_of(const json_t *report);
void print_grids(FILE *stream, const json_t *grids);
void print_grid_legend(FILE *stream);

/* A pipeline's record in the page, as JSON text. Give `report`, or `error` if it failed. */
char *page_record(const char *name, const json_t *report, const char *error);

/* The page: begin, add each record, end. `bytes` are those of a build's files before and after,
 * or NULL for the sum of the records. */
void page_begin(struct text *page, const char *title, const size_t bytes[2]);
void page_add(struct text *page, const char *record);
void page_end(struct text *page);

/* Another page, with all its data at once. */
struct text page_of(const char *template, const json_t *data);

#endif
