library_sources += files(
  'converter.c',
  'gpu_pictures.c',
  'gpu_record.c',
  'gpu_submit.c',
  'inspect.c',
  'self_test.c',
)
