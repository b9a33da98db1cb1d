#include "result/frame_numbers.h"

#include "base/memory.h"

uint64_t metric_pairing_frame(const struct metric_preparation *preparation, uint64_t index)
{
    if (!preparation->frame_step)
        return preparation->skip + index;
    return preparation->skip + (uint64_t)((double)index * preparation->frame_step +
                                          preparation->frame_phase + ROUNDING_SLACK);
}

uint64_t metric_pairing_length(const struct metric_preparation *preparation, uint64_t frames)
{
    uint64_t length = frames - MIN(frames, preparation->skip);
    if (!preparation->frame_step)
        return length;
    length = (uint64_t)((double)length / preparation->frame_step) + 2;
    while (length && metric_pairing_frame(preparation, length - 1) >= frames)
        length--;
    return length;
}
