# The tests of plugins and of the shader toolkit.
toolkit_shaders = []
foreach name : ['contend32', 'contend64', 'tile']
  source = files(name + '.comp')
  compiled = custom_target(input: source, output: name + '.raw.spv', depfile: name + '.d', command: compile_shader)
  optimised = custom_target(input: compiled, output: name + '.spv', command: optimise_shader)
  toolkit_shaders += custom_target(
    input: [source, optimised],
    output: name + '_shader.c',
    command: [pack_shader, '@INPUT@', '@OUTPUT@', name + '_shader', 'tests/plugin/layout.h'],
  )
endforeach
test('toolkit', executable('test-toolkit', 'test_toolkit.c', toolkit_shaders, dependencies: harness), timeout: 300)

test('plugin-contract', executable('test-contract', 'test_contract.c', 'sample.c', dependencies: harness))
if have_glsl
  test(
    'plugin-shaders',
    executable('test-shaders', 'test_shaders.c', 'sample.c', dependencies: harness),
    env: {'METRIC_COMPILER': compiler_module.full_path()},
    depends: compiler_module,
    timeout: 300,
  )
  test(
    'plugin-history',
    executable('test-history', 'test_history.c', 'sample.c', dependencies: harness),
    env: {'METRIC_COMPILER': compiler_module.full_path()},
    depends: compiler_module,
  )
endif

# The example, for other tests. ci/plugin builds it as a user would.
example_folder = meson.project_source_root() / 'resource/examples/plugin'
# The compiler does not tell what the assembler has embedded, so a header stands in for the shader.
example_stamp = custom_target(
  input: example_folder / 'gmsd.comp',
  output: 'gmsd_stamp.h',
  command: ['touch', '@OUTPUT@'],
)
gmsd_plugin = shared_module(
  'gmsd',
  example_folder / 'gmsd.c',
  example_stamp,
  c_args: ['-Wa,-I' + example_folder, '-include', example_stamp.full_path()],
  include_directories: public_include,
  implicit_include_directories: false, # the assembler would embed this folder's layout.h
  dependencies: libm,
  name_prefix: '',
)
