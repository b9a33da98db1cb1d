sources = files('plain.c', 'psnr.c')
simd_sources = files('simd.c')
shaders = ['error', 'map']
