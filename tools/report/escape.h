// Writes users' text so that it stays text. Bytes that are not UTF-8 become U+FFFD.
#ifndef TOOLS_REPORT_ESCAPE_H
#define TOOLS_REPORT_ESCAPE_H

#include <stdio.h>

// With its quotes, or null for NULL. It is also safe inside an HTML script element.
void put_json_string(FILE *out, const char *text);
// For XML and HTML, in content or in a quoted attribute.
void put_markup_text(FILE *out, const char *text);
// As an XML name: other characters become _xHHHH_.
void put_xml_name(FILE *out, const char *text);
void put_csv_field(FILE *out, const char *text);
// For terminals and subtitles: control characters, and any in `special`, become underscores.
void put_plain_text(FILE *out, const char *text, const char *special);

void put_base64(FILE *out, const void *data, size_t size);

#endif
