library_sources += files(
  'adapters.c',
  'borrowed_device.c',
  'budget.c',
  'buffer.c',
  'commands.c',
  'features.c',
  'gpu.c',
  'instance.c',
  'own_device.c',
  'pipeline.c',
  'sharing.c',
  'tuning.c',
)
