sources = files('motion.c', 'plain.c')
simd_sources = files('simd.c')
shaders = ['distance']
