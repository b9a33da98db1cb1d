// What the drop-in's tests share. They use libvmaf's interface alone, and their numbers are
// libvmaf's own.
#ifndef METRIC_TESTS_COMPAT_SUPPORT_H
#define METRIC_TESTS_COMPAT_SUPPORT_H

#include <libvmaf.h>

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>

#include <cmocka.h>

#define TOY_MODEL TESTDATA "/toy_model.json"

#define assert_done(call) assert_int_equal(call, 0)
#define assert_refused(call) assert_int_equal(call, -EINVAL)
// To the six decimals of a report.
#define assert_score(got, wanted) require_score(got, wanted, __FILE__, __LINE__)
void require_score(double got, double wanted, const char *file, int line);

// Silent, with this many threads.
VmafContext *open_context(unsigned threads);
VmafModel *load_toy(const char *name);
// From keys and values in turn.
#define OPTIONS(...) make_options((const char *const[]){__VA_ARGS__, NULL})
VmafFeatureDictionary *make_options(const char *const *words);

// Frame `frame` of an endless clip, or of its encode, over the whole of each plane.
void paint(VmafPicture *pic, unsigned frame, bool encode);
// That frame at 64x48, under `index`.
int read_frame_as(VmafContext *vmaf, unsigned frame, unsigned index);
void read_frames(VmafContext *vmaf, unsigned first, unsigned end);
int flush(VmafContext *vmaf);

double feature_at(VmafContext *vmaf, const char *name, unsigned index);
double model_at(VmafContext *vmaf, VmafModel *model, unsigned index);

// A new file with this text. The path is valid until the next call.
const char *scratch_file(const char *text);
// Without the lines of the version and the rate. The caller frees it.
char *report_of(VmafContext *vmaf, enum VmafOutputFormat format);
void assert_report(VmafContext *vmaf, enum VmafOutputFormat format, const char *wanted);

#endif
