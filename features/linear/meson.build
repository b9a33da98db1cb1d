# The colour front end, which the plan offers to every feature.
features = []
sources = files('linear.c', 'rows.c', 'tags.c')
simd_sources = files('rows.c')
shaders = []
