library_sources += files(
  'abilities.c',
  'cache.c',
  'device.c',
  'support.c',
  'workers.c',
)
