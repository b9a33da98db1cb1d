// Pictures that are already on the GPU. Each is copied into a cell, where passes read it in place.
#ifndef METRIC_VULKAN_IMPORT_INTAKE_H
#define METRIC_VULKAN_IMPORT_INTAKE_H

#include "picture/picture.h"
#include "vulkan/device/buffer.h"
#include "vulkan/device/commands.h"
#include "vulkan/device/pipeline.h"

struct cell {
    struct resident resident;
    metric_vulkan_intake *intake;
    struct cell *next, *next_free;
    struct buffer buffer;
    VkCommandBuffer commands;
    VkSemaphore sync_file; // made on first use
};

// A buffer or a semaphore.
struct import {
    struct buffer buffer;
    VkSemaphore semaphore;
};

struct metric_vulkan_intake {
    atomic_uint references; // the owner's, and one for each picture
    metric_device *device;
    struct gpu *gpu;
    struct metric_format format;
    uint32_t planes;
    bool semiplanar;
    size_t offsets[3], picture_bytes; // in a cell
    size_t cell_bytes;                // beyond the picture, an image's Cb and Cr wait to be parted
    struct metric_pass unpack;
    const struct pipeline *pipeline;

    metric_mutex lock; // for all that follows, and for recording
    VkCommandPool command_pool;
    struct cell *cells, *first_free, *last_free;
    uint64_t last_submitted; // on the GPU's intake timeline
    struct import *imports;
    uint32_t import_count;
    struct buffer fetched; // made on first use, with its commands
    VkCommandBuffer fetch_commands;
};

// intake_record.c
metric_status metric_intake_check_source(const metric_vulkan_intake *intake,
                                         const struct metric_vulkan_source *source,
                                         metric_error *error);
void metric_intake_record(const metric_vulkan_intake *intake,
                          const struct metric_vulkan_source *source, const struct cell *cell);

// import.c
metric_status metric_intake_import_sync_file(struct cell *cell, int fd, metric_error *error);
// NULL if the buffer is the caller's own.
const struct buffer *metric_intake_find_import(const metric_vulkan_intake *intake, VkBuffer buffer);

#endif
