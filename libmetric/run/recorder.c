#include "run/recorder.h"

#include <string.h>
#include <zlib.h>

metric_status metric_recorder_add(struct recorder *recorder, struct table *table,
                                  const struct thumbnail *const thumbnails[],
                                  const struct coded_data coded[], metric_error *error)
{
    if (table->frames == recorder->capacity) {
        recorder->capacity = MAX(2 * recorder->capacity, 16);
        TRY(RESIZE(table->coded, recorder->capacity * table->encodes, error));
    }
    memcpy(table->coded + table->frames++ * table->encodes, coded, table->encodes * sizeof *coded);
    const uint32_t own = (uint32_t)crc32_z(0, (const Bytef *)thumbnails[0], sizeof *thumbnails[0]);
    for (uint32_t e = 0; e < table->encodes; e++) {
        if (thumbnails[1 + e])
            table->source_checksums[e] =
                (uint32_t)crc32_z(table->source_checksums[e], (const Bytef *)&own, sizeof own);
    }
    if (!recorder->finder)
        TRY(metric_cut_finder_create(&table->cuts, &recorder->finder, error));
    return metric_cut_finder_add(recorder->finder, thumbnails[0], error);
}

metric_status metric_recorder_finish(struct recorder *recorder, metric_error *error)
{
    return recorder->finder ? metric_cut_finder_finish(recorder->finder, error) : METRIC_OK;
}
