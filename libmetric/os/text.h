// Declares the string functions that we use beyond C11: asprintf, strcasecmp, strndup, strsep,
// strtok_r and vasprintf. A port supplies here those that its C library lacks.
#ifndef METRIC_OS_TEXT_H
#define METRIC_OS_TEXT_H

#include <stdio.h>
#include <string.h>
#include <strings.h>

#endif
