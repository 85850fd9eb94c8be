/* A boundary as a grid of locations by components, from what became of the producer's outputs. */
#include "present.h"

#include <stdlib.h>
#include <string.h>

enum { BEFORE, AFTER, SIDES, LANES = 4 };

static const struct mark {
    char letter;
    const char *meaning, *color;
} marks[] = {
    {'#', "kept", "\033[32m"},
    {'m', "moved", "\033[36m"},
    {'x', "removed", "\033[31m"},
    {'c', "constant", "\033[33m"},
    {'d', "duplicate", "\033[35m"},
    {'r', "recomputed", "\033[95m"},
    {'u', "unread but kept", "\033[34m"},
    {'.', "empty", "\033[2m"},
};

/* One component, on one side of the link. */
struct cell {
    const char *rate;
    size_t location, order;
    int side, lane;
    char letter;
    const json_t *variable;
};

struct cells {
    struct cell *items;
    size_t count;
};

static char letter_for(const json_t *component)
{
    const char *meaning = string_at(component, "fate");
    if (strcmp(meaning, "kept") == 0 && !json_is_true(json_object_get(component, "live")))
        meaning = "unread but kept";
    size_t i = COUNT_OF(marks) - 1;
    while (i && strcmp(marks[i].meaning, meaning) != 0)
        i--;
    return marks[i].letter;
}

static void add_cell(struct cells *cells, const json_t *variable, const json_t *place, int side,
                     char letter)
{
    static const char lanes[] = "xyzw";
    cells->items = with_room(cells->items, cells->count, sizeof *cells->items);
    cells->items[cells->count] = (struct cell){
        .rate = string_at(variable, "rate"),
        .location = number_at(place, "location"),
        .order = cells->count,
        .side = side,
        .lane = (int)(strchr(lanes, *string_at(place, "component")) - lanes) % LANES,
        .letter = letter,
        .variable = variable,
    };
    cells->count++;
}

static int compare_rows(const struct cell *a, const struct cell *b)
{
    int rate = strcmp(a->rate, b->rate);
    return rate ? rate : (a->location > b->location) - (a->location < b->location);
}

static int compare_cells(const void *left, const void *right)
{
    const struct cell *a = left, *b = right;
    int row = compare_rows(a, b);
    if (row || a->lane != b->lane)
        return row ? row : a->lane - b->lane;
    return (a->order > b->order) - (a->order < b->order);
}

static struct cells cells_of(const json_t *stage)
{
    struct cells cells = {0};
    size_t i, j;
    const json_t *variable, *component;
    json_array_foreach (json_object_get(stage, "outputs"), i, variable) {
        if (json_object_get(variable, "builtin"))
            continue;
        json_array_foreach (json_object_get(variable, "components"), j, component) {
            char letter = letter_for(component);
            const json_t *destination = json_object_get(component, "to");
            add_cell(&cells, variable, component, BEFORE, letter);
            if (strchr("#mu", letter))
                add_cell(&cells, variable, destination ? destination : component, AFTER, letter);
        }
    }
    if (cells.count)
        qsort(cells.items, cells.count, sizeof *cells.items, compare_cells);
    return cells;
}

/* Makes a row of the cells from `*next` on that share a location. */
static json_t *take_row(const struct cells *cells, size_t *next)
{
    const struct cell *first = &cells->items[*next];
    char letters[SIDES][LANES + 1] = {"....", "...."};
    struct text names[SIDES] = {{0}};
    const json_t *named[SIDES] = {NULL};
    for (; *next < cells->count && compare_rows(first, &cells->items[*next]) == 0; ++*next) {
        const struct cell *cell = &cells->items[*next];
        letters[cell->side][cell->lane] = cell->letter;
        if (named[cell->side] != cell->variable) {
            text_add(&names[cell->side], "%s%s", named[cell->side] ? ", " : "",
                     variable_label(cell->variable));
        }
        named[cell->side] = cell->variable;
    }
    json_t *row = json_pack(
        "[o ssss]",
        json_sprintf("%s%s%u", first->rate, *first->rate ? " " : "", (unsigned)first->location),
        letters[BEFORE], letters[AFTER], named[BEFORE] ? names[BEFORE].data : "",
        named[AFTER] ? names[AFTER].data : "");
    free(names[BEFORE].data);
    free(names[AFTER].data);
    return row;
}

json_t *grids_of(const json_t *report)
{
    json_t *grids = json_array();
    size_t i;
    const json_t *boundary;
    json_array_foreach (json_object_get(report, "boundaries"), i, boundary) {
        struct cells cells = cells_of(json_array_get(json_object_get(report, "stages"), i));
        json_t *rows = json_array();
        for (size_t next = 0; next < cells.count;)
            json_array_append_new(rows, take_row(&cells, &next));
        json_t *title = json_sprintf("%s -> %s", string_at(boundary, "producer"),
                                     string_at(boundary, "consumer"));
        json_array_append_new(grids, json_pack("{so so}", "title", title, "rows", rows));
        free(cells.items);
    }
    return grids;
}

static void print_letter(FILE *stream, char letter, bool color)
{
    size_t i = COUNT_OF(marks) - 1;
    while (i && marks[i].letter != letter)
        i--;
    fprintf(stream, "%s%c%s ", color ? marks[i].color : "", letter, color ? "\033[0m" : "");
}

static void print_row(FILE *stream, const json_t *row, bool color)
{
    const char *location, *letters[SIDES], *names[SIDES];
    json_unpack((json_t *)row, "[sssss]", &location, &letters[BEFORE], &letters[AFTER],
                &names[BEFORE], &names[AFTER]);
    say(stream, "%12s  ", location);
    for (int side = BEFORE; side < SIDES; side++) {
        for (int lane = 0; lane < LANES; lane++)
            print_letter(stream, letters[side][lane], color);
        fputs("  ", stream);
    }
    if (*names[AFTER] && strcmp(names[BEFORE], names[AFTER]) != 0)
        say(stream, "%s%snow %s\n", names[BEFORE], *names[BEFORE] ? "; " : "", names[AFTER]);
    else
        say(stream, "%s\n", names[BEFORE]);
}

void print_grids(FILE *stream, const json_t *grids)
{
    bool color = wants_color(stream);
    size_t i, j;
    const json_t *grid, *row;
    json_array_foreach (grids, i, grid) {
        say(stream, "%-14s%-10s%s\n", string_at(grid, "title"), "before", "after");
        say(stream, "%12s  %-10s%s\n", "location", "x y z w", "x y z w");
        json_array_foreach (json_object_get(grid, "rows"), j, row)
            print_row(stream, row, color);
        fputs("\n", stream);
    }
}

void print_grid_legend(FILE *stream)
{
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        print_letter(stream, marks[i].letter, wants_color(stream));
        fprintf(stream, "%s%s", marks[i].meaning, i + 1 < COUNT_OF(marks) ? "   " : "\n\n");
    }
}
