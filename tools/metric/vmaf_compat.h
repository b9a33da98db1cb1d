// What the command does differently under the name vmaf, where it stands in for libvmaf's.
#ifndef TOOLS_METRIC_VMAF_COMPAT_H
#define TOOLS_METRIC_VMAF_COMPAT_H

#include "metric/command.h"

// Call this between command_parse() and command_finish().
metric_status vmaf_compat_apply(struct command *command, metric_error *error);

// These print to standard error, as libvmaf does. The summary appears only on a terminal.
void vmaf_compat_print_version(void);
void vmaf_compat_print_summary(const struct command *command, const struct metric_result *result);

// libvmaf's exit code for a failure. `scoring` tells whether the setup was complete.
int vmaf_compat_exit_code(metric_status status, bool scoring);

#endif
