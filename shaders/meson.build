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

# What plugins' shaders can include.
toolkit = files(
  'metric/atomics.glsl',
  'metric/atomics64.glsl',
  'metric/float.glsl',
  'metric/history.glsl',
  'metric/linear.glsl',
  'metric/pass.glsl',
  'metric/reduce.glsl',
  'metric/rounded.glsl',
  'metric/soft.glsl',
  'metric/tile.glsl',
)
install_headers(toolkit, subdir: 'metric')
