#include "support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void require_score(double got, double wanted, const char *file, int line)
{
    if (!(fabs(got - wanted) <= 5e-7)) {
        print_error("got %f, wanted %f\n", got, wanted);
        _fail(file, line);
    }
}

VmafContext *open_context(unsigned threads)
{
    VmafContext *vmaf;
    assert_done(vmaf_init(&vmaf, (VmafConfiguration){.n_threads = threads}));
    return vmaf;
}

VmafModel *load_toy(const char *name)
{
    VmafModel *model;
    assert_done(vmaf_model_load_from_path(&model, &(VmafModelConfig){.name = name}, TOY_MODEL));
    return model;
}

VmafFeatureDictionary *make_options(const char *const *words)
{
    VmafFeatureDictionary *dict = NULL;
    for (; *words; words += 2)
        assert_done(vmaf_feature_dictionary_set(&dict, words[0], words[1]));
    return dict;
}

void paint(VmafPicture *pic, unsigned frame, bool encode)
{
    for (unsigned p = 0; p < 3; p++) {
        for (unsigned y = 0; y < pic->h[p]; y++) {
            uint8_t *row = (uint8_t *)pic->data[p] + y * pic->stride[p];
            for (unsigned x = 0; x < pic->w[p]; x++) {
                const unsigned u = x + frame * frame % 11,
                               level = (u * u / 9 + u * y / 7 + p) % 200;
                const unsigned step = encode ? 9 + frame % 7 : 1, value = level / step * step + 16;
                if (pic->bpc > 8)
                    ((uint16_t *)row)[x] = (uint16_t)(value << (pic->bpc - 8));
                else
                    row[x] = (uint8_t)value;
            }
        }
    }
}

int read_frame_as(VmafContext *vmaf, unsigned frame, unsigned index)
{
    VmafPicture pair[2];
    for (int side = 0; side < 2; side++) {
        assert_done(vmaf_picture_alloc(&pair[side], VMAF_PIX_FMT_YUV420P, 8, 64, 48));
        paint(&pair[side], frame, side);
    }
    const int code = vmaf_read_pictures(vmaf, &pair[0], &pair[1], index);
    // They are taken on success, and only then.
    for (int side = 0; side < 2; side++)
        assert_int_equal(vmaf_picture_unref(&pair[side]), code ? 0 : -EINVAL);
    return code;
}

void read_frames(VmafContext *vmaf, unsigned first, unsigned end)
{
    for (unsigned frame = first; frame < end; frame++)
        assert_done(read_frame_as(vmaf, frame, frame));
}

int flush(VmafContext *vmaf)
{
    return vmaf_read_pictures(vmaf, NULL, NULL, 0);
}

double feature_at(VmafContext *vmaf, const char *name, unsigned index)
{
    double score;
    assert_done(vmaf_feature_score_at_index(vmaf, name, &score, index));
    return score;
}

double model_at(VmafContext *vmaf, VmafModel *model, unsigned index)
{
    double score;
    assert_done(vmaf_score_at_index(vmaf, model, &score, index));
    return score;
}

const char *scratch_file(const char *text)
{
    static char path[32];
    snprintf(path, sizeof path, "/tmp/libvmaf-XXXXXX");
    const int file = mkstemp(path);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
    return path;
}

char *report_of(VmafContext *vmaf, enum VmafOutputFormat format)
{
    const char *path = scratch_file("an older report, which must not show through");
    assert_done(vmaf_write_output(vmaf, path, format));
    char *text, line[4096];
    size_t size;
    FILE *in = fopen(path, "r"), *out = open_memstream(&text, &size);
    while (fgets(line, sizeof line, in)) {
        if (!strstr(line, "version") && !strstr(line, "fps"))
            fputs(line, out);
    }
    fclose(in);
    fclose(out);
    unlink(path);
    return text;
}

void assert_report(VmafContext *vmaf, enum VmafOutputFormat format, const char *wanted)
{
    char *text = report_of(vmaf, format);
    assert_string_equal(text, wanted);
    free(text);
}
