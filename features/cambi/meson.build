sources = files('cambi.c', 'heat_maps.c', 'kernels.c', 'score.c', 'tables.c')
simd_sources = files('kernels.c')
shaders = ['count', 'mode', 'prepare', 'select']
