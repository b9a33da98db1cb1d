features = ['float_ms_ssim', 'float_ssim']
sources = files('ms_ssim.c', 'plain.c', 'score.c', 'ssim.c', 'steps.c', 'tiles.c')
simd_sources = files('simd.c')
shaders = ['compare', 'halve', 'shrink']
