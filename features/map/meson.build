# What the features' quality maps share.
features = []
sources = files('draw.c', 'layers.c')
simd_sources = []
shaders = ['draw', 'mean', 'range']
