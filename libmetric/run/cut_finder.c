// A cut is a step from one frame to the next that passes three tests:
// - The two frames are unlike, whatever their brightness and contrast. A fade fails this.
// - The step stands out from the steps round it. A pan and a dissolve fail this.
// - The picture does not come back within a few frames. A flash fails this.
// A few blank frames, as in a white flash, are left out before these tests.
// So are bars at the borders, which would make any two pictures look alike.
// All of it is integer arithmetic, so every machine finds the same cuts.
#include "run/cut_finder.h"

#include <stdlib.h>

enum {
    NEIGHBOURS = 4,          // This many steps on each side are compared with a step.
    LONGEST_FLASH = 8,       // In frames, until the picture is recognisable again.
    LONGEST_BLANK = 3,       // A longer run of blank frames is a shot.
    FURTHEST_NEIGHBOUR = 12, // Where frames are held, the steps that move lie further apart.
    LOOK_AHEAD = FURTHEST_NEIGHBOUR + LONGEST_FLASH,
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

// How many columns or rows on both sides of a thumbnail are left out.
struct bars {
    int columns, rows;
};

struct seen_frame {
    struct thumbnail thumbnail;
    struct bars bars;
    int32_t mean,
        contrast; // Of the cells inside the bars. Contrast is the mean absolute deviation.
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

// Only the bars that both frames have are left out.
static struct overlap overlap_at(const struct seen_frame *a, const struct seen_frame *b, int x,
                                 int y)
{
    const struct bars bars = {MIN(a->bars.columns, b->bars.columns),
                              MIN(a->bars.rows, b->bars.rows)};
    const int in_a = (bars.rows + MAX(y, 0)) * THUMBNAIL_COLUMNS + bars.columns + MAX(x, 0);
    const int in_b = (bars.rows + MAX(-y, 0)) * THUMBNAIL_COLUMNS + bars.columns + MAX(-x, 0);
    return (struct overlap){a->thumbnail.cells + in_a, b->thumbnail.cells + in_b,
                            THUMBNAIL_COLUMNS - 2 * bars.columns - abs(x),
                            THUMBNAIL_ROWS - 2 * bars.rows - abs(y)};
}

// Counts the lines that have the corner's level on two opposite sides, and the next, which a bar
// can cover in part. `along` leads to the next cell of a line, and `inwards` to the next line.
static int measure_bars(const int16_t *cells, int along, int length, int inwards, int most)
{
    for (int line = 0; line < most; line++) {
        for (int i = 0; i < length; i++) {
            const int cell = line * inwards + i * along, opposite = THUMBNAIL_CELLS - 1 - cell;
            if (abs(cells[cell] - cells[0]) > LEVEL || abs(cells[opposite] - cells[0]) > LEVEL)
                return line ? line + 1 : 0;
        }
    }
    return most;
}

// A quarter of the columns and a third of the rows always remain.
static struct bars find_bars(const struct thumbnail *thumbnail)
{
    const int columns = THUMBNAIL_COLUMNS, rows = THUMBNAIL_ROWS;
    return (struct bars){measure_bars(thumbnail->cells, columns, rows, 1, 3 * columns / 8),
                         measure_bars(thumbnail->cells, 1, columns, columns, rows / 3)};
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
    struct overlap best = overlap_at(a, b, 0, 0);
    // Unrelated pictures can match by chance where little of them overlaps.
    const int rows = MIN((columns + 1) / 2, best.rows / 3);
    columns = MIN(columns, best.columns / 3);
    const int32_t weight_a = b->contrast + BLANK_CONTRAST, weight_b = a->contrast + BLANK_CONTRAST;
    int64_t least = INT64_MAX;
    for (int y = -rows; columns && y <= rows; y++) {
        for (int x = -columns; x <= columns; x++) {
            const struct overlap overlap = overlap_at(a, b, x, y);
            const int64_t distance = mean_distance(&overlap, weight_a, weight_b,
                                                   a->mean * weight_a - b->mean * weight_b);
            best = distance < least ? overlap : best;
            least = MIN(least, distance);
        }
    }
    return compare(&best);
}

static bool is_blank(const struct seen_frame *frame)
{
    return frame && frame->contrast < BLANK_CONTRAST;
}

// How many blank frames there are from this one on, in a direction; at most LONGEST_BLANK + 1.
static int64_t count_blanks(struct cut_finder *finder, int64_t index, int direction)
{
    int64_t count = 0;
    while (count <= LONGEST_BLANK && is_blank(frame_at(finder, index + direction * count)))
        count++;
    return count;
}

// The frame at which the step to this one starts, or -1. A few blank frames are passed over.
static int64_t start_of_step(struct cut_finder *finder, int64_t index)
{
    const int64_t behind = count_blanks(finder, index - 1, -1),
                  ahead = count_blanks(finder, index, 1);
    if (behind + ahead > LONGEST_BLANK)
        return index - 1;
    return ahead ? -1 : index - 1 - behind;
}

static struct difference step_to(struct cut_finder *finder, int64_t index, enum reach reach)
{
    struct seen_frame *before = frame_at(finder, start_of_step(finder, index));
    struct seen_frame *frame = frame_at(finder, index);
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

// Whether the picture before the step comes back soon, or the one after it was there shortly
// before.
static bool borders_flash(struct cut_finder *finder, int64_t index)
{
    const int32_t unlikeness = step_to(finder, index, FAR).unlikeness;
    const int64_t start = start_of_step(finder, index);
    for (int64_t gap = 1; gap <= LONGEST_FLASH + 1 - (index - start); gap++) {
        for (int backwards = 0; backwards < 2; backwards++) {
            const struct seen_frame *a = frame_at(finder, backwards ? start - gap : start);
            const struct seen_frame *b = frame_at(finder, backwards ? index : index + gap);
            if (a && b && !is_blank(a) && !is_blank(b) &&
                5 * compare_within(a, b, reach_columns[FAR]).unlikeness < 3 * unlikeness)
                return true;
        }
    }
    return false;
}

// Whether another step is too large for the judged one to stand out. Busy motion can change as much
// as a cut does, but leaves the picture far more alike, and unlike a fade it keeps the contrast.
static bool is_rival(struct cut_finder *finder, int64_t index, enum reach reach,
                     struct difference judged)
{
    const struct difference step = step_to(finder, index, reach);
    if (2 * step.change <= judged.change)
        return false;
    const int32_t a = frame_at(finder, index - 1)->contrast, b = frame_at(finder, index)->contrast;
    return 5 * step.unlikeness > 3 * judged.unlikeness || 4 * MAX(a, b) > 5 * MIN(a, b);
}

// Whether a step repeats its frame, apart from noise.
static bool is_held(struct cut_finder *finder, int64_t index)
{
    return step_to(finder, index, NEAR).change < LEVEL;
}

// Whether a shift explains much of a step.
static bool is_motion(struct cut_finder *finder, int64_t index)
{
    const struct difference far_step = step_to(finder, index, FAR);
    return !is_abrupt(far_step) ||
           5 * far_step.unlikeness < 3 * step_to(finder, index, NEAR).unlikeness;
}

// Behind held frames only motion counts, so that short still shots keep their cuts. Against a step
// that is motion too, its size is enough.
static bool is_distant_rival(struct cut_finder *finder, int64_t other, int64_t index,
                             enum reach reach, struct difference judged)
{
    return 2 * step_to(finder, other, reach).change > judged.change && is_motion(finder, other) &&
           (is_rival(finder, other, reach, judged) || is_motion(finder, index));
}

// One other large step is allowed, since it may be the cut at the far end of a short shot.
static bool stands_out(struct cut_finder *finder, int64_t index, enum reach reach)
{
    // A step over blank frames has had more time to change.
    struct difference judged = step_to(finder, index, reach);
    const int32_t frames = (int32_t)(index - start_of_step(finder, index));
    judged = (struct difference){judged.change / frames, judged.unlikeness / frames};
    int64_t rivals[2 * NEIGHBOURS];
    int count = 0;
    for (int direction = -1; direction <= 1; direction += 2) {
        for (int64_t gap = 1, seen = 0; gap <= FURTHEST_NEIGHBOUR && seen < NEIGHBOURS; gap++) {
            const int64_t other = index + direction * gap;
            if (is_held(finder, other))
                continue;
            seen++;
            if (gap <= NEIGHBOURS ? is_rival(finder, other, reach, judged)
                                  : is_distant_rival(finder, other, index, reach, judged))
                rivals[count++] = other;
        }
    }
    // A flash has two steps. More than one flash is not worth the search.
    for (int r = count <= 3 ? count : 0; r-- && count > 1;)
        count -= is_abrupt(step_to(finder, rivals[r], reach)) && borders_flash(finder, rivals[r]);
    return count <= 1;
}

static bool is_cut(struct cut_finder *finder, int64_t index)
{
    // Nearly all frames end at this first look, which needs no search.
    if (!is_abrupt(compare_within(frame_at(finder, index - 1), frame_at(finder, index), 0)))
        return false;
    // Behind blank frames, a fast pan can move beyond even the far reach.
    const enum reach last = start_of_step(finder, index) == index - 1 ? FAR : NEAR;
    for (enum reach reach = NEAR; reach <= last; reach++) {
        if (!is_abrupt(step_to(finder, index, reach)))
            return false;
        if (stands_out(finder, index, reach))
            return !borders_flash(finder, index);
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
    }
    frame->bars = find_bars(&frame->thumbnail);
    const struct overlap inside = overlap_at(frame, frame, 0, 0);
    frame->mean = mean_of(inside.a, &inside);
    frame->contrast = (int32_t)mean_distance(&inside, 1, 0, frame->mean);
    return judge_up_to(finder, finder->added - LOOK_AHEAD, error);
}

metric_status metric_cut_finder_finish(struct cut_finder *finder, metric_error *error)
{
    return judge_up_to(finder, finder->added, error);
}
