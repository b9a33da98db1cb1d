#include "scorer/cost.h"

#include "base/device.h"
#include "base/memory.h"
#include "os/host.h"

// The switch has no default, so the compiler warns of an instruction set that lacks a rate.
static double thread_rate(enum metric_isa isa)
{
    switch (isa) {
    case METRIC_ISA_AVX512:
        return 73e6;
    case METRIC_ISA_AVX2:
        return 55e6;
    case METRIC_ISA_C:
        break;
    }
    return 9e6;
}

double metric_cost_cpu_rate(const metric_device *device)
{
    return thread_rate(device->isa) * MIN(device->info.threads, metric_host_core_count());
}
