// How the commands end on a signal: at once, and without leaving a half-written file.
#ifndef TOOLS_COMMON_INTERRUPTS_H
#define TOOLS_COMMON_INTERRUPTS_H

#include <stdbool.h>

// Call this on the main thread, which must be the one that writes the files. It also turns a closed
// pipe and a file past its size limit into plain write errors.
void interrupts_catch(void);
// This is the note_temporary of metric_report_params. It ignores its context.
void interrupts_note_temporary(void *context, const char *path, bool exists);

#endif
