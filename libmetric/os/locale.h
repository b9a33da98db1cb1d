// Makes one thread read and print numbers with a decimal point, whatever the program's locale.
#ifndef METRIC_OS_LOCALE_H
#define METRIC_OS_LOCALE_H

#include <stdbool.h>

struct c_locale {
    void *ours, *theirs;
};

// Returns false if memory runs out. Otherwise, call metric_c_locale_leave() on the same thread.
bool metric_c_locale_enter(struct c_locale *scope);
void metric_c_locale_leave(struct c_locale *scope);

#endif
