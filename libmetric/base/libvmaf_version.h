// The version of libvmaf whose reports, command and interface we match.
#ifndef METRIC_BASE_LIBVMAF_VERSION_H
#define METRIC_BASE_LIBVMAF_VERSION_H

#define LIBVMAF_VERSION "3.2.0"

#endif
