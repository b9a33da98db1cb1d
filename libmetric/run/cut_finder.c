// A cut is a step from one frame to the next that passes three tests:
// - The two frames are unlike, whatever their brightness and contrast. A fade fails this.
// - The step is far larger than the steps round it. A pan and a dissolve fail this.
// - The picture does not come back within a few frames. A flash fails this.
// All of it is integer arithmetic, so every machine finds the same cuts.
#include "run/cut_finder.h"

#include <stdlib.h>

enum {
    NEIGHBOURS = 4,    // This many steps on each side are compared with a step.
    LONGEST_FLASH = 8, // In frames, until the picture is recognisable again.
    LONGEST_BLANK = 3, // A longer run of blank frames is a shot.
    LOOK_AHEAD = NEIGHBOURS + LONGEST_FLASH,
    RING = 2 * LOOK_AHEAD + 2,
    LEVEL = 16, // One 8-bit level, in the unit of a thumbnail's cells.
    LEAST_CHANGE = 2 * LEVEL,
    BLANK_CONTRAST = LEVEL,
    // Unlikeness is in thousandths of the contrast. A blank frame has about 1000 against any
    // other, and two unrelated pictures have more.
    FULL_CONTRAST = 1000,
    LEAST_UNLIKENESS = 400
};

// How far a picture may have moved, in columns; in rows it is half of that, rounded up. The near
// reach finds a jump within one scene. The far reach finds a cut between two fast pans.
enum reach {
    NEAR,
    FAR,
    REACHES
};
static const int reach_columns[REACHES] = {1, 8};

struct difference {
    int32_t change; // The mean absolute difference of the cells.
    int32_t unlikeness;
};

struct seen_frame {
    struct thumbnail thumbnail;
    int32_t contrast; // The mean absolute value of the cells.
    // The step that leads to this frame is measured only when it is needed.
    bool measured[REACHES];
    struct difference step[REACHES];
};

struct cut_finder {
    struct cuts *cuts;
    struct seen_frame frames[RING];
    int64_t added, judged;
};

static struct seen_frame *frame_at(struct cut_finder *finder, int64_t index)
{
    return index >= 0 && index < finder->added ? &finder->frames[index % RING] : NULL;
}

// The cells that two thumbnails share when the second is shifted.
struct overlap {
    const int16_t *a, *b;
    int columns, rows;
};

static struct overlap overlap_at(const struct thumbnail *a, const struct thumbnail *b, int x, int y)
{
    const int in_a = MAX(y, 0) * THUMBNAIL_COLUMNS + MAX(x, 0);
    const int in_b = MAX(-y, 0) * THUMBNAIL_COLUMNS + MAX(-x, 0);
    return (struct overlap){a->cells + in_a, b->cells + in_b, THUMBNAIL_COLUMNS - abs(x),
                            THUMBNAIL_ROWS - abs(y)};
}

static int32_t mean_of(const int16_t *cells, const struct overlap *overlap)
{
    int32_t sum = 0;
    for (int row = 0; row < overlap->rows; row++, cells += THUMBNAIL_COLUMNS) {
        for (int column = 0; column < overlap->columns; column++)
            sum += cells[column];
    }
    return sum / (overlap->rows * overlap->columns);
}

// The mean of |a * weight_a - b * weight_b - offset|. The weights must be below 2^14.
static int64_t mean_distance(const struct overlap *overlap, int32_t weight_a, int32_t weight_b,
                             int32_t offset)
{
    int64_t sum = 0;
    for (int row = 0; row < overlap->rows; row++) {
        const int first = row * THUMBNAIL_COLUMNS;
        for (int i = first; i < first + overlap->columns; i++)
            sum += abs(overlap->a[i] * weight_a - overlap->b[i] * weight_b - offset);
    }
    return sum / ((int64_t)overlap->rows * overlap->columns);
}

static struct difference compare(const struct overlap *overlap)
{
    const int32_t mean_a = mean_of(overlap->a, overlap), mean_b = mean_of(overlap->b, overlap);
    // The added level keeps the noise of a blank frame from being scaled up into a picture.
    const int32_t contrast_a = (int32_t)mean_distance(overlap, 1, 0, mean_a) + BLANK_CONTRAST;
    const int32_t contrast_b = (int32_t)mean_distance(overlap, 0, -1, mean_b) + BLANK_CONTRAST;
    const int64_t scaled =
        mean_distance(overlap, contrast_b, contrast_a, mean_a * contrast_b - mean_b * contrast_a);
    return (struct difference){(int32_t)mean_distance(overlap, 1, 1, mean_a - mean_b),
                               (int32_t)(scaled * FULL_CONTRAST / contrast_a / contrast_b)};
}

// The difference at the shift that makes the two most alike. To be quick, the search takes the
// means and contrasts of the whole frames for those of each overlap.
static struct difference compare_within(const struct seen_frame *a, const struct seen_frame *b,
                                        int columns)
{
    const int rows = (columns + 1) / 2;
    struct overlap best = overlap_at(&a->thumbnail, &b->thumbnail, 0, 0);
    int64_t least = INT64_MAX;
    for (int y = -rows; columns && y <= rows; y++) {
        for (int x = -columns; x <= columns; x++) {
            const struct overlap overlap = overlap_at(&a->thumbnail, &b->thumbnail, x, y);
            const int64_t distance = mean_distance(&overlap, b->contrast + BLANK_CONTRAST,
                                                   a->contrast + BLANK_CONTRAST, 0);
            best = distance < least ? overlap : best;
            least = MIN(least, distance);
        }
    }
    return compare(&best);
}

static struct difference step_to(struct cut_finder *finder, int64_t index, enum reach reach)
{
    struct seen_frame *before = frame_at(finder, index - 1), *frame = frame_at(finder, index);
    if (!before || !frame)
        return (struct difference){0};
    if (!frame->measured[reach])
        frame->step[reach] = compare_within(before, frame, reach_columns[reach]);
    frame->measured[reach] = true;
    return frame->step[reach];
}

static bool is_abrupt(struct difference step)
{
    return step.change >= LEAST_CHANGE && step.unlikeness >= LEAST_UNLIKENESS;
}

static bool is_blank(const struct seen_frame *frame)
{
    return frame && frame->contrast < BLANK_CONTRAST;
}

// Whether the picture before the step comes back soon, or the one after it was there shortly
// before.
static bool borders_flash(struct cut_finder *finder, int64_t index, enum reach reach)
{
    const int32_t unlikeness = step_to(finder, index, reach).unlikeness;
    for (int gap = 1; gap <= LONGEST_FLASH; gap++) {
        for (int64_t first = index - 1; first >= index - 1 - gap; first -= gap) {
            const struct seen_frame *a = frame_at(finder, first);
            const struct seen_frame *b = frame_at(finder, first + gap + 1);
            if (a && b && !is_blank(a) && !is_blank(b) &&
                5 * compare_within(a, b, reach_columns[FAR]).unlikeness < 3 * unlikeness)
                return true;
        }
    }
    return false;
}

// A few blank frames belong to the shot before them, or to the first shot if they start the clip.
static bool would_start_blank_shot(struct cut_finder *finder, int64_t index)
{
    int64_t after = 0, before = 0;
    while (after <= LONGEST_BLANK && is_blank(frame_at(finder, index + after)))
        after++;
    while (before < LONGEST_BLANK && is_blank(frame_at(finder, index - 1 - before)))
        before++;
    return (after && after <= LONGEST_BLANK) || before == index;
}

// One other large step is allowed, since it may be the cut at the far end of a short shot.
static bool stands_out(struct cut_finder *finder, int64_t index, enum reach reach)
{
    const int32_t change = step_to(finder, index, reach).change;
    int64_t rivals[2 * NEIGHBOURS];
    int count = 0;
    for (int64_t other = index - NEIGHBOURS; other <= index + NEIGHBOURS; other++) {
        if (other != index && 2 * step_to(finder, other, reach).change > change)
            rivals[count++] = other;
    }
    // A flash has two steps. More than one flash is not worth the search.
    for (int r = count <= 3 ? count : 0; r-- && count > 1;)
        count -=
            is_abrupt(step_to(finder, rivals[r], reach)) && borders_flash(finder, rivals[r], reach);
    return count <= 1;
}

static bool is_cut(struct cut_finder *finder, int64_t index)
{
    // Nearly all frames end at this first look, which needs no search.
    if (!is_abrupt(compare_within(frame_at(finder, index - 1), frame_at(finder, index), 0)) ||
        would_start_blank_shot(finder, index))
        return false;
    for (enum reach reach = NEAR; reach < REACHES; reach++) {
        if (!is_abrupt(step_to(finder, index, reach)))
            return false;
        if (stands_out(finder, index, reach))
            return !borders_flash(finder, index, reach);
    }
    return false;
}

static metric_status judge_up_to(struct cut_finder *finder, int64_t end, metric_error *error)
{
    for (; finder->judged < end; finder->judged++) {
        if (finder->judged && is_cut(finder, finder->judged))
            TRY(metric_cuts_add(finder->cuts, (uint64_t)finder->judged, error));
    }
    return METRIC_OK;
}

metric_status metric_cut_finder_create(struct cuts *cuts, struct cut_finder **finder,
                                       metric_error *error)
{
    TRY(ALLOCATE(*finder, 1, error));
    (*finder)->cuts = cuts;
    return METRIC_OK;
}

metric_status metric_cut_finder_add(struct cut_finder *finder, const struct thumbnail *thumbnail,
                                    metric_error *error)
{
    struct seen_frame *frame = &finder->frames[finder->added++ % RING];
    *frame = (struct seen_frame){0};
    // A part's thumbnails can hold any bytes, and the products above need the usual range.
    for (int i = 0; i < THUMBNAIL_CELLS; i++) {
        const int cell = MAX(MIN(thumbnail->cells[i], THUMBNAIL_PEAK), -THUMBNAIL_PEAK);
        frame->thumbnail.cells[i] = (int16_t)cell;
        frame->contrast += abs(cell);
    }
    frame->contrast /= THUMBNAIL_CELLS;
    return judge_up_to(finder, finder->added - LOOK_AHEAD, error);
}

metric_status metric_cut_finder_finish(struct cut_finder *finder, metric_error *error)
{
    return judge_up_to(finder, finder->added, error);
}
