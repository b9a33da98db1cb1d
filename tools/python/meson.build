# The Python package. It uses ctypes, so building it needs no Python headers.
if not get_option('python').disabled()
  binding_source = files('binding.c')
  binding_map = meson.current_source_dir() / 'binding.map'
  subdir('libmetric')
endif
