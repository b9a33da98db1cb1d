#include "common/terminal.h"

#include "report/escape.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static struct {
    const char *error_prefix, *warning_prefix;
    bool status_shown; // The lock of stderr guards this.
} terminal = {"error: ", "warning: ", false};

const struct log terminal_log = {print_warning, NULL};

void terminal_init(const char *error_prefix, const char *warning_prefix)
{
    terminal.error_prefix = error_prefix;
    terminal.warning_prefix = warning_prefix;
}

metric_status flush_stdout(metric_error *error)
{
    errno = 0;
    if (fflush(stdout) || ferror(stdout))
        return FAIL(error, METRIC_ERR_IO, "cannot write to standard output: %s",
                    strerror(errno ? errno : EIO));
    return METRIC_OK;
}

void show_status(const char *line)
{
    flockfile(stderr);
    if (terminal.status_shown || line[0])
        fprintf(stderr, "\r%s\033[K", line);
    terminal.status_shown = line[0];
    funlockfile(stderr);
}

static void print_message(const char *prefix, const char *message)
{
    metric_error copy;
    metric_explain(&copy, "%s", message);
    // A file's name must neither steer the terminal nor start a line of its own.
    metric_replace_controls(copy.message);
    flockfile(stderr);
    show_status("");
    fprintf(stderr, "%s%s\n", prefix, copy.message);
    funlockfile(stderr);
}

void print_error(const char *message)
{
    print_message(terminal.error_prefix, message);
}

void print_warning(void *context, const char *message)
{
    (void)context;
    print_message(terminal.warning_prefix, message);
}
