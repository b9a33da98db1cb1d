#include "result/names.h"

#include "base/memory.h"

const char *const metric_layout_names[] = {"420", "422", "444", "400", NULL};
const char *const metric_range_names[] = {"unknown", "limited", "full", NULL};
const char *const metric_mismatch_names[] = {"transfer", "primaries",  "matrix", "scan",
                                             "framing",  "frame_rate", NULL};

static const char *name_code(const char *const names[], size_t count, uint32_t code)
{
    return !code ? "unknown" : code < count && names[code] ? names[code] : "other";
}

const char *metric_matrix_name(uint32_t matrix)
{
    static const char *const names[] = {[1] = "bt709", [4] = "fcc", "bt470bg",
                                        "smpte170m",   "smpte240m", "ycgco",
                                        "bt2020nc",    "bt2020c",   [14] = "ictcp"};
    return matrix == METRIC_MATRIX_RGB ? "gbr" : name_code(names, COUNT_OF(names), matrix);
}

const char *metric_transfer_name(uint32_t transfer)
{
    static const char *const names[] = {
        [1] = "bt709", [4] = "gamma22",       "gamma28",   "smpte170m", "smpte240m",
        "linear",      [13] = "iec61966-2-1", "bt2020-10", "bt2020-12", "smpte2084",
        "smpte428",    "arib-std-b67"};
    return name_code(names, COUNT_OF(names), transfer);
}

const char *metric_primaries_name(uint32_t primaries)
{
    static const char *const names[] = {[1] = "bt709", [4] = "bt470m", "bt470bg", "smpte170m",
                                        "smpte240m",   "film",         "bt2020",  "smpte428",
                                        "smpte431",    "smpte432"};
    return name_code(names, COUNT_OF(names), primaries);
}
const char *const metric_decoder_names[] = {"auto", "software", "nvdec", "vulkan", NULL};
