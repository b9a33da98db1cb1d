// Models apart from a scorer: what they read, and scores from features that the caller has.
#include "model/model.h"
