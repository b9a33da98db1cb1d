// Prints the VMAF of each frame, as soon as it is final.
//
//     cc score.c $(pkg-config --cflags --libs metric) -o score
//     ./score REFERENCE.y4m ENCODE.y4m [MODEL.json]
#include "scoring.h"

int main(int argc, char **argv)
{
    require(argc == 3 || argc == 4, "usage:", "score REFERENCE.y4m ENCODE.y4m [MODEL.json]");
    struct metric_format format, encode_format;
    FILE *references = y4m_open(argv[1], &format), *encodes = y4m_open(argv[2], &encode_format);
    require(!memcmp(&format, &encode_format, sizeof format), argv[2], "has another size");

    metric_device *device;
    metric_picture_pool *pool;
    check(metric_device_open(NULL, &device, &error));
    check(metric_picture_pool_create(device, &format, METRIC_PLANES_ALL, &pool, &error));
    metric_scorer *scorer = create_scorer(device, format, argv[3], 1);

    while (score_pair(scorer, y4m_read(references, pool), y4m_read(encodes, pool)))
        continue;

    metric_picture_pool_destroy(&pool);
    metric_scorer_destroy(&scorer);
    metric_device_close(&device);
    fclose(references);
    fclose(encodes);
    return 0;
}
