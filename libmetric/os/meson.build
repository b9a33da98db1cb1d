library_sources += files(
  'host.c',
)
