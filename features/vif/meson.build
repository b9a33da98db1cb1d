sources = files('logarithm.c', 'plain.c', 'tiles.c', 'vif.c')
simd_sources = files('simd.c')
shaders = ['scale']
