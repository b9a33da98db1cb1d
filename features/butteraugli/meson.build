sources = files('butteraugli.c', 'rows.c', 'weights.c')
simd_sources = files('rows.c')
shaders = ['adapt', 'distance', 'powers', 'separate']
