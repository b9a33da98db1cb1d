// Writes users' text so that it stays text. Bytes that are not UTF-8 become U+FFFD.
#ifndef METRIC_REPORT_ESCAPE_H
#define METRIC_REPORT_ESCAPE_H

#include <stdio.h>

// Writes a JSON string with its quotes, for the reports whose bytes libvmaf fixes.
void metric_put_json_string(FILE *out, const char *text);
// Writes text for XML or HTML, as content or inside a quoted attribute.
void metric_put_markup_text(FILE *out, const char *text);
// Writes an XML name, in which other characters become _xHHHH_.
void metric_put_xml_name(FILE *out, const char *text);
void metric_put_csv_field(FILE *out, const char *text);
// Writes text for a terminal or subtitles. Control characters, and any in `special`, become
// underscores.
void metric_put_plain_text(FILE *out, const char *text, const char *special);

// Turns each control character, and each byte that is not UTF-8, into a question mark.
void metric_replace_controls(char *text);
// Returns a valid UTF-8 copy for the caller to free, or NULL if memory runs out.
char *metric_repair_utf8(const char *text);

#endif
