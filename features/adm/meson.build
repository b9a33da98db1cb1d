sources = files('adm.c', 'map.c', 'plain.c', 'score.c', 'tiles.c', 'weights.c')
simd_sources = files('simd.c')
shaders = ['level', 'map']
