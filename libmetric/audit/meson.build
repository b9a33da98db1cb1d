# SPIRV-Tools is a static C++ library.
add_languages('cpp', native: true)
pack_shader = executable(
  'pack-shader',
  files('../core/support.c', 'module.c', 'pack_shader.c', 'rules.c'),
  c_args: '-D_GNU_SOURCE',
  include_directories: [public_include, private_include],
  dependencies: dependency('SPIRV-Tools', native: true),
  link_language: 'cpp',
  native: true,
)
