# Writing quality maps. These are added to the metric command.
maps_sources = []
maps_dependencies = []
