// How a command ends on a signal. The libraries never use this: signals belong to the program.
#ifndef METRIC_OS_SIGNALS_H
#define METRIC_OS_SIGNALS_H

// Makes an interrupt, a hang-up or a request to terminate run `clean_up` on the calling thread, and
// then end the process. `clean_up` may do only what a signal handler may, which includes
// metric_path_remove(). A closed pipe and a file past its size limit become plain write errors.
void metric_signals_catch(void (*clean_up)(void));

#endif
