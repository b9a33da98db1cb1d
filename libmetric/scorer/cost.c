#include "scorer/cost.h"

#include "base/cache.h"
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
    case METRIC_ISA_NEON: // Plain C's rate, scaled by the instructions that each runs.
        return 25e6;
    case METRIC_ISA_C:
        break;
    }
    return 9e6;
}

double metric_cost_cpu_rate(const metric_device *device)
{
    return thread_rate(device->isa) * MIN(device->info.threads, metric_host_core_count());
}

static void open_cache(struct cache *cache, uint32_t flags)
{
    *cache = (struct cache){0};
    if (!(flags & METRIC_DEVICE_NO_CACHE))
        metric_cache_init(cache, HASH_SEED);
}

double metric_cost_open_seconds(uint32_t flags)
{
    struct cache cache;
    open_cache(&cache, flags);
    const double seconds = metric_cache_load_number(&cache, CACHE_START, 0);
    return seconds > 0 ? seconds : GPU_OPEN_SECONDS;
}

// One unusual start, such as the first after a boot or a second in one process, at most doubles or
// halves the estimate. A small change is not worth a write.
void metric_cost_note_open(uint32_t flags, double seconds)
{
    const double known = metric_cost_open_seconds(flags);
    seconds = MIN(MAX(seconds + GPU_SCORER_SECONDS, known / 2), 2 * known);
    if (seconds > 0.75 * known && seconds < 1.25 * known)
        return;
    struct cache cache;
    open_cache(&cache, flags);
    metric_cache_store(&cache, CACHE_START, 0, &seconds, sizeof seconds, NULL);
}
