// A clock for measuring intervals.
#ifndef METRIC_OS_CLOCK_H
#define METRIC_OS_CLOCK_H

// Returns the seconds since some fixed moment. Setting the date does not affect it.
double metric_clock_seconds(void);

#endif
