# The steps that bring a picture to a scorer's format. libmetric/convert runs them.
features = []
sources = files('filter.c', 'inspect.c', 'plain.c', 'plan.c', 'run.c')
simd_sources = files('simd.c')
shaders = ['checksum', 'copy', 'horizontal', 'thumbnail', 'vertical']
