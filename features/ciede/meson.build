sources = files('ciede.c', 'rows.c')
simd_sources = files('rows.c')
shaders = ['difference']
