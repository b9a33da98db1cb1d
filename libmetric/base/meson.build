library_sources += files(
  'abilities.c',
  'cache.c',
  'device.c',
  'error.c',
  'log.c',
  'memory.c',
  'params.c',
  'workers.c',
)
