// Options as "key=value" texts, which is how libmetric takes them.
#ifndef METRIC_COMPAT_LIBVMAF_DICTIONARY_H
#define METRIC_COMPAT_LIBVMAF_DICTIONARY_H

#include "compat/libvmaf/log.h"

struct VmafFeatureDictionary {
    char **entries;
    uint32_t count;
};

// Sets PREFIXkey from an entry, and sets *changed unless it had that value already.
int metric_vmaf_dictionary_put(VmafFeatureDictionary *dict, const char *prefix, const char *entry,
                               bool *changed);
void metric_vmaf_dictionary_clear(VmafFeatureDictionary *dict);

bool metric_vmaf_extractor_exists(const char *extractor);
// Tells whether the entry's key is one of the extractor's options, and warns if it is not.
bool metric_vmaf_extractor_has_option(const char *extractor, const char *entry);

#endif
