#include "os/process.h"

#include "os/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char metric_system_caches[] = "/.cache";

const char *metric_process_trusted_variable(const char *name)
{
    return secure_getenv(name);
}

// getrusage() would count what the parent held when it started this process.
uint64_t metric_process_peak_memory(void)
{
    static const char key[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return 0;
    uint64_t kibibytes = 0;
    for (char line[256]; !kibibytes && fgets(line, sizeof line, status);) {
        if (!strncmp(line, key, strlen(key)))
            kibibytes = strtoull(line + strlen(key), NULL, 10);
    }
    fclose(status);
    return kibibytes * 1024;
}
