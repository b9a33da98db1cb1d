support_sources += files(
  'aligned.c',
  'clock.c',
  'host.c',
  'input.c',
  'library.c',
  'locale.c',
  'path.c',
  'process.c',
  'thread.c',
)
# Only the commands link this.
signal_sources = files('signals.c')
