library_sources += files(
  'aligned.c',
  'clock.c',
  'host.c',
  'library.c',
  'locale.c',
  'path.c',
  'process.c',
  'thread.c',
)
