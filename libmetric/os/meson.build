library_sources += files(
  'clock.c',
  'host.c',
  'locale.c',
  'path.c',
  'thread.c',
)
