// Prints the VMAF of each frame, as soon as it is final.
//
//     cc score.c $(pkg-config --cflags --libs metric) -o score
//     ./score REFERENCE.y4m ENCODE.y4m [MODEL.json]
#include "y4m.h"

static void print_ready(metric_scorer *scorer)
{
    const struct metric_frame *frame;
    metric_status status;
    while ((status = metric_scorer_receive(scorer, false, &frame, &error)) == METRIC_OK) {
        for (uint32_t o = 0; o < metric_scorer_output_count(scorer); o++) {
            if (metric_scorer_output(scorer, o)->model == 0)
                printf("%llu %f\n", (unsigned long long)frame->index, frame->scores[o]);
        }
    }
    check(status);
}

int main(int argc, char **argv)
{
    require(argc == 3 || argc == 4, "usage:", "score REFERENCE.y4m ENCODE.y4m [MODEL.json]");
    struct metric_format format, encode_format;
    FILE *references = y4m_open(argv[1], &format), *encodes = y4m_open(argv[2], &encode_format);
    require(!memcmp(&format, &encode_format, sizeof format), argv[2], "has another size");

    metric_device *device;
    metric_model *model;
    metric_scorer *scorer;
    metric_picture_pool *pool;
    check(metric_device_open(NULL, &device, &error));
    check(metric_model_load(METRIC_MODEL_PARAMS(.path = argv[3]), &model, &error));
    check(metric_scorer_create(
        device, METRIC_SCORER_PARAMS(.format = format, .models = &model, .model_count = 1), &scorer,
        &error));
    check(metric_picture_pool_create(device, &format, METRIC_PLANES_ALL, &pool, &error));

    for (bool more = true; more;) {
        metric_picture *reference = y4m_read(references, pool), *encode = y4m_read(encodes, pool);
        more = reference && encode;
        check(more ? metric_scorer_send(scorer, reference, &encode, &error)
                   : metric_scorer_flush(scorer, &error));
        metric_picture_unref(&reference);
        metric_picture_unref(&encode);
        print_ready(scorer);
    }

    metric_picture_pool_destroy(&pool);
    metric_scorer_destroy(&scorer);
    metric_model_destroy(&model);
    metric_device_close(&device);
    fclose(references);
    fclose(encodes);
    return 0;
}
