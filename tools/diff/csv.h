// Cuts a CSV text into cells, also after a spreadsheet has saved it with semicolons, tabs or
// padding. The cells lie in the text, which is overwritten.
#ifndef TOOLS_DIFF_CSV_H
#define TOOLS_DIFF_CSV_H

#include "common/flags.h"

struct csv {
    char *rest;
    char separator;
};

// Finds the first row, and with it the separator, that has several cells of which one is `name`, in
// any case. It returns false if none of the first rows does.
bool csv_find_header(struct csv *csv, char *text, const char *name, struct string_list *header,
                     uint32_t *column);
// Replaces the list's items. It returns false at the end of the text.
bool csv_read_row(struct csv *csv, struct string_list *cells);

#endif
