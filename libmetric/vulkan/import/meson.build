library_sources += files(
  'cuda_driver.c',
  'cuda_intake.c',
  'import.c',
  'intake.c',
  'intake_record.c',
)
unpack_source = files('unpack.comp')
library_sources += custom_target(
  input: [
    unpack_source,
    custom_target(input: unpack_source, output: 'unpack_shader.spv', depfile: 'unpack.d', command: compile_library_shader),
  ],
  output: 'unpack_shader.c',
  command: [pack_shader, '@INPUT@', '@OUTPUT@', 'metric_unpack_shader', 'vulkan/import/unpack_layout.h'],
)
