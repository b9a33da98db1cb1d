sources = files('rows.c', 'score.c', 'xpsnr.c')
simd_sources = files('rows.c')
shaders = ['block']
