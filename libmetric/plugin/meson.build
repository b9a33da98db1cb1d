# Loading plugins. These are added to the library.
plugin_sources = []
plugin_dependencies = []
plugin_args = []
