// What a run measures: its models, features and plugins.
#ifndef METRIC_RUN_REQUESTS_H
#define METRIC_RUN_REQUESTS_H

#include "run/options.h"

struct requests {
    uint32_t model_count;
    struct metric_model_info *model_infos;
    struct metric_model_params **model_params;
    const char *const *plugin_paths;
    metric_model **models;
    metric_plugin **plugins;
    // The parameters of a scorer, without its pictures' format. They are whole once loaded.
    struct metric_scorer_params scorer;
};

// Reads the model strings, and adds the default model if it is due. What `params` points to must
// outlive the requests. Free them even if this fails.
metric_status metric_requests_parse(struct requests *requests,
                                    const struct metric_files_params *params, const struct log *log,
                                    metric_error *error);
// Loads the plugins and the models.
metric_status metric_requests_load(struct requests *requests, const struct options *options,
                                   metric_error *error);
void metric_requests_free(struct requests *requests);

// Adds the paths of the model files and plugins to `files`.
metric_status metric_requests_list_files(const struct requests *requests, struct texts *files,
                                         metric_error *error);
// Whether a feature writes a file of its own for the whole clip, which pieces of it would garble.
bool metric_requests_write_heat_maps(const struct requests *requests);

// The lines of the 16:9 display that a published model assumes the picture to fill; 0 for another
// model.
uint32_t metric_model_display_lines(const struct metric_model_info *model);
// Warns about the choices that make scores hard to compare with other people's.
void metric_requests_announce(const struct metric_model_info models[], uint32_t count,
                              uint32_t subsample, const struct metric_format *format,
                              const struct log *log);

#endif
