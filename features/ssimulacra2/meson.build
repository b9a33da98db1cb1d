sources = files('compare.c', 'ssimulacra2.c')
simd_sources = files('compare.c')
shaders = ['compare']
