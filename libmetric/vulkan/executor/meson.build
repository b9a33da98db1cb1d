library_sources += files(
  'engine.c',
  'memory.c',
  'queues.c',
  'record.c',
  'staging.c',
  'verdict.c',
)
