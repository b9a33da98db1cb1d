sources = files('blocks.c', 'psnr_hvs.c', 'weights.c')
simd_sources = files('blocks.c')
shaders = ['terms', 'total']
