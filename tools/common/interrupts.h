// How the commands end on a signal: at once, and without leaving a half-written file.
#ifndef TOOLS_COMMON_INTERRUPTS_H
#define TOOLS_COMMON_INTERRUPTS_H

// For a command's main thread. A closed pipe and a file past its size limit become plain errors.
void interrupts_catch(void);
// Names the file to remove if the command is ended while this thread writes it; NULL for none.
void interrupts_note_unfinished(const char *path);

#endif
