// Follows what the host can know about submitted work, by the specification's rules, and counts the
// objects that it reuses or destroys too early. The device has one queue.
#include "tests/driver/hooks.h"

#include <pthread.h>
#include <stdlib.h>

// A batch's use of a command buffer, a semaphore or a fence.
struct use {
    const void *handle;
    long batch;
    bool is_signal;
    uint64_t value;
};

enum {
    MAX_USES = 1024
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct use uses[MAX_USES];
static size_t use_count;
// Batches are numbered from 1. `seen` is the newest batch of which the host has seen a signal, and
// `lost` is the newest whose submission reported a lost device.
static long batches, seen, lost;

static void add_use(const void *handle, bool is_signal, uint64_t value)
{
    if (use_count == MAX_USES)
        abort();
    uses[use_count++] = (struct use){handle, batches, is_signal, value};
}

void note_submission(uint32_t count, const VkSubmitInfo2 *work, VkFence fence, VkResult result)
{
    if (!simulation.tracks_work)
        return;
    pthread_mutex_lock(&lock);
    for (const VkSubmitInfo2 *batch = work; count--; batch++) {
        batches++;
        for (uint32_t i = 0; i < batch->commandBufferInfoCount; i++)
            add_use(batch->pCommandBufferInfos[i].commandBuffer, false, 0);
        for (uint32_t i = 0; i < batch->waitSemaphoreInfoCount; i++)
            add_use(batch->pWaitSemaphoreInfos[i].semaphore, false, 0);
        for (uint32_t i = 0; i < batch->signalSemaphoreInfoCount; i++)
            add_use(batch->pSignalSemaphoreInfos[i].semaphore, true,
                    batch->pSignalSemaphoreInfos[i].value);
    }
    if (fence) {
        batches++;
        add_use(fence, true, 0);
    }
    if (result == VK_ERROR_DEVICE_LOST)
        lost = batches;
    pthread_mutex_unlock(&lock);
}

static bool is_signal_up_to(const struct use *use, const void *handle, uint64_t value)
{
    return use->is_signal && use->handle == handle && use->value <= value;
}

// A signal shows that its batch's commands and all earlier batches are over. It says nothing about
// the other signals of its own batch.
void note_signal_seen(const void *handle, uint64_t value)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < use_count; i++) {
        if (is_signal_up_to(&uses[i], handle, value) && uses[i].batch > seen)
            seen = uses[i].batch;
    }
    size_t kept = 0;
    for (size_t i = 0; i < use_count; i++) {
        if (uses[i].batch + uses[i].is_signal > seen && !is_signal_up_to(&uses[i], handle, value))
            uses[kept++] = uses[i];
    }
    use_count = kept;
    pthread_mutex_unlock(&lock);
}

void note_release(const void *handle)
{
    if (!simulation.tracks_work || !handle)
        return;
    pthread_mutex_lock(&lock);
    size_t kept = 0;
    for (size_t i = 0; i < use_count; i++) {
        if (uses[i].handle != handle)
            uses[kept++] = uses[i];
    }
    // The buffers that commands name are not followed, so lost work is taken to use every object.
    simulation.misuses += kept < use_count || lost > seen;
    use_count = kept;
    pthread_mutex_unlock(&lock);
}
