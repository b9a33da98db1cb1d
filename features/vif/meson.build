sources = files('logarithm.c', 'map.c', 'plain.c', 'tiles.c', 'vif.c')
simd_sources = files('simd.c')
shaders = ['map', 'scale']
