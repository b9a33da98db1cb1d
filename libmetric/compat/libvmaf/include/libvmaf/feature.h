/** Options for a feature extractor, as text. */
#ifndef LIBVMAF_FEATURE_H
#define LIBVMAF_FEATURE_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct VmafFeatureDictionary VmafFeatureDictionary;

/** Copies the pair, over any earlier value of the key. Creates the dictionary if *dict is NULL.
 *  A boolean is "true" or "false"; a number has a decimal point, whatever the locale. */
int vmaf_feature_dictionary_set(VmafFeatureDictionary **dict, const char *key, const char *value);

/** Clears the pointer, which may be NULL already. */
int vmaf_feature_dictionary_free(VmafFeatureDictionary **dict);

#ifdef __cplusplus
}
#endif

#endif
