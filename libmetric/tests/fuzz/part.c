// A part: as it is, then with its sizes and checksum mended, and merged into reports.
#include "run/part.h"
#include "fuzz.h"

#include <metric/files.h>

#include <stdlib.h>
#include <string.h>

enum {
    PREAMBLE_BYTES = 24,
    CHECKSUM_BYTES = 4
};

static void merge(const char *path, size_t choice)
{
    const struct metric_report_params *reports =
        METRIC_REPORT_PARAMS(.path = "-", .html = "/dev/null", .table = "/dev/null",
                             .format = METRIC_REPORT_XML + choice % 4);
    struct metric_result *result;
    metric_error error = {""};
    REQUIRE(!metric_files_merge(
                METRIC_FILES_PARAMS(.parts = &path, .part_count = 1, .reports = reports), &result,
                &error) ||
            error.message[0]);
    metric_result_destroy(&result);
}

// The header ends where its JSON does. The caller frees the result.
static char *mend(const char *inside, size_t size, size_t *mended_size)
{
    json_error_t end;
    json_decref(json_loadb(inside, size, JSON_DISABLE_EOF_CHECK, &end));
    const size_t header_size = MIN((size_t)end.position, size);
    const struct part_contents contents = {.header = strndup(inside, header_size),
                                           .blocks = {{inside + header_size, size - header_size}}};
    char *mended;
    FILE *out = open_memstream(&mended, mended_size);
    REQUIRE(contents.header && out);
    metric_part_write(out, &contents, NULL);
    REQUIRE(!fclose(out));
    free(contents.header);
    return mended;
}

static bool parses(const void *data, size_t size)
{
    struct part part;
    metric_error error = {""};
    const bool parsed = !metric_part_parse(&part, data, size, &error);
    REQUIRE(parsed || error.message[0]);
    metric_part_free(&part);
    return parsed;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct part part;
    REQUIRE(!metric_part_load(&part, fuzz_file(data, size), NULL, NULL) == parses(data, size));
    metric_part_free(&part);
    if (size < PREAMBLE_BYTES + CHECKSUM_BYTES)
        return 0;
    char *mended =
        mend((const char *)data + PREAMBLE_BYTES, size - PREAMBLE_BYTES - CHECKSUM_BYTES, &size);
    // With a path, a model string could make the merge read any file.
    if (parses(mended, size) && !memmem(mended, size, "path=", strlen("path=")))
        merge(fuzz_file(mended, size), size);
    free(mended);
    return 0;
}
