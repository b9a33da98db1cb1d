// An HLS or DASH playlist, which must list only files in or below its own folder.
#include "media/playlist.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void put_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && !fclose(file));
}

// The folder lies in the fuzzer's own, beside a file that must stay out of reach.
static const char *make_folder(void)
{
    static char *folder;
    if (folder)
        return folder;
    REQUIRE(!metric_path_make_folders("playlist/in/sub/"));
    put_file("playlist/secret", "outside", 7);
    put_file("playlist/in/1.ts", "first", 5);
    put_file("playlist/in/2.ts", "second", 6);
    put_file("playlist/in/sub/media.m3u8", "#EXTM3U\n../1.ts\n", 16);
    unlink("playlist/in/link");
    REQUIRE(!symlink("../secret", "playlist/in/link"));
    folder = metric_path_resolve("playlist/in");
    REQUIRE(folder);
    return folder;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *folder = make_folder();
    put_file("playlist/in/list", data, size);
    struct source source;
    metric_error error = {""};
    const struct log log = {0};
    REQUIRE(metric_source_open(&source, "playlist/in/list", &log, NULL, &error) == METRIC_OK);
    REQUIRE(metric_playlist_follow(&source, &error) == METRIC_OK || error.message[0]);
    const struct segments *segments = source.stream.segments;
    for (uint32_t s = 0; segments && s < MIN(segments->count, 100); s++) {
        const struct segment *segment = &segments->all[s];
        char *path = metric_path_resolve(segment->path), last;
        REQUIRE(path && !strncmp(path, folder, strlen(folder)) && path[strlen(folder)] == '/');
        free(path);
        REQUIRE(metric_stream_read_at(&source.stream, &last, 1,
                                      segment->start + segment->range.size - 1, NULL) == METRIC_OK);
    }
    metric_source_close(&source);
    return 0;
}
