# What SSIMULACRA 2 and Butteraugli share.
features = []
sources = files('cones.c', 'rows.c')
simd_sources = files('rows.c')
shaders = ['convert', 'halve']
