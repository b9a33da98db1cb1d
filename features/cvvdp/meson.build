sources = files('band.c', 'base.c', 'cvvdp.c', 'display.c', 'map.c', 'pyramid.c', 'score.c', 'vision.c')
simd_sources = files('band.c', 'pyramid.c')
shaders = ['band', 'base', 'collapse', 'map', 'reduce', 'time']
