# Writing quality maps. These are added to the metric command.
maps_sources = files('choice.c', 'files.c', 'font.c', 'image.c', 'maps.c', 'painter.c')
maps_dependencies = [dependency('libpng')]
