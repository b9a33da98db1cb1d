features = ['speed_chroma', 'speed_temporal']
sources = files('algebra.c', 'eigenvalues.c', 'geometry.c', 'reduce.c', 'score.c', 'speed.c')
simd_sources = files('algebra.c', 'reduce.c')
shaders = ['reduce']
