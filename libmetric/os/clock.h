// A clock for measuring intervals.
#ifndef METRIC_OS_CLOCK_H
#define METRIC_OS_CLOCK_H

// Seconds since some fixed moment. Setting the date does not move it.
double metric_clock_seconds(void);

#endif
