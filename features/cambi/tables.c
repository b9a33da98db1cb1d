// What CAMBI works out once: visibility, reciprocals, and where resampling reads.
#include "cambi/cambi.h"

#include <math.h>

// These are the 10-bit levels of limited range.
enum {
    BLACK = 64,
    WHITE = 940
};

// Returns cd/m2, by SMPTE ST 2084, or by BT.1886 on a display from 0.01 to 300 cd/m2.
double metric_cambi_luminance(enum cambi_eotf eotf, int level)
{
    const double signal = (double)(MIN(MAX(level, BLACK), WHITE) - BLACK) / (WHITE - BLACK);
    if (eotf == CAMBI_PQ) {
        const double root = pow(signal, 1 / 78.84375);
        return 10000 *
               pow(MAX(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125);
    }
    const double white = pow(300, 1 / 2.4), black = pow(0.01, 1 / 2.4);
    return pow(white - black, 2.4) * pow(signal + black / (white - black), 2.4);
}

int metric_cambi_dark_limit(enum cambi_eotf eotf, double luminance)
{
    int level = BLACK;
    while (level < WHITE && metric_cambi_luminance(eotf, level) < luminance)
        level++;
    return level == BLACK ? 0 : level;
}

static bool shows(const double *luminances, int level, int step, double visible_step)
{
    return luminances[MIN(level + step, WHITE)] - luminances[level] >
           visible_step * luminances[level];
}

static uint32_t brightest_showing(const double *luminances, int step, double visible_step)
{
    if (!shows(luminances, BLACK, step, visible_step))
        return 0;
    if (shows(luminances, WHITE - 1 - step, step, visible_step) &&
        shows(luminances, WHITE - step, step, visible_step))
        return 1023;
    int level = BLACK;
    while (shows(luminances, level + 1, step, visible_step))
        level++;
    return (uint32_t)level;
}

// libvmaf's table holds 1 / count to nine digits, which is not always the nearest float.
static float reciprocal(int count)
{
    double scale = 1e9;
    for (int rest = (count - 1) / 10; rest; rest /= 10)
        scale *= 10;
    return (float)(nearbyint(scale / count) / scale);
}

void metric_cambi_fill_table(uint32_t table[CAMBI_TABLE_WORDS], enum cambi_eotf eotf,
                             double visible_step)
{
    // The last step that has each weight, from 1 up.
    static const int weight_ends[] = {1, 2, 3, 5, 7, 11, 15, 22, 32};
    double luminances[WHITE + 1];
    for (int level = 0; level <= WHITE; level++)
        luminances[level] = metric_cambi_luminance(eotf, level);
    uint32_t weight = 1;
    for (int step = 1; step <= CAMBI_MAX_STEP; step++) {
        weight += step > weight_ends[weight - 1];
        table[CAMBI_WEIGHTS + step] = weight;
        table[CAMBI_BRIGHTEST + step] = brightest_showing(luminances, step, visible_step);
    }
    for (int count = 1; count <= CAMBI_MAX_WINDOW * CAMBI_MAX_WINDOW; count++)
        table[CAMBI_RECIPROCALS + count] = float_bits(reciprocal(count));
}

// The positions are accumulated in a float, and its drift is part of the result.
void metric_cambi_fill_positions(uint32_t *positions, int size, int picture_size)
{
    const float step = (float)picture_size / (float)size;
    float position = step / 2 - 0.5F;
    for (int i = 0; i < size; i++, position += step)
        positions[i] = (uint32_t)MIN((int)floor(position + 0.5), picture_size - 1);
}
