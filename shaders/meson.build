shader_folder = meson.current_source_dir()
compile_shader = [
  find_program('glslc'),
  '--target-env=vulkan1.3',
  '-Werror',
  '-I' + shader_folder,
  '-I' + meson.project_source_root() / 'features',
  '-I' + meson.project_source_root() / 'libmetric/include',
  ['-MD', '-MF', '@DEPFILE@'],
  ['@INPUT@', '-o', '@OUTPUT@'],
]
# Unlike glslc's own -O, this keeps the names that the layout checks go by.
optimise_shader = [find_program('spirv-opt'), '--target-env=vulkan1.3', '-O', '@INPUT@', '-o', '@OUTPUT@']
