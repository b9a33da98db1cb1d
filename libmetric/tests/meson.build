test_args = ['-DTESTDATA="@0@"'.format(meson.project_source_root() / 'testdata')]
test_include = [private_include, feature_include]
harness = declare_dependency(
  link_with: static_library(
    'harness',
    files('clips.c', 'harness.c', 'twins.c'),
    c_args: test_args,
    include_directories: test_include,
    dependencies: [metric_dep, cmocka],
  ),
  compile_args: test_args,
  include_directories: test_include,
  dependencies: [metric_dep, cmocka, vulkan_headers],
)

probe_source = files('probe/probe.comp')
probe_spirv = custom_target(
  input: probe_source,
  output: 'probe.spv',
  depfile: 'probe.d',
  command: compile_library_shader,
)
probe_shader = custom_target(
  input: [probe_source, probe_spirv],
  output: 'probe_shader.c',
  command: [pack_shader, '@INPUT@', '@OUTPUT@', 'probe_shader', 'tests/probe/layout.h'],
)

c_tests = feature_tests + {
  'engine': files('test_engine.c'),
  'model': files('test_model.c'),
  'probe': [files('test_probe.c'), probe_shader],
  'ranges': files('test_ranges.c'),
  'scorer': files('test_scorer.c'),
}
# Beside `slow`, suites say what a test is worth repeating for: `cpu` on other processors, `shaders` on
# other drivers, and `threads` under TSan.
suites = {
  'engine': ['shaders', 'threads'],
  'model': ['cpu'],
  'probe': ['shaders'],
  'ranges': ['cpu', 'shaders', 'threads'],
  'scorer': ['cpu', 'shaders', 'threads'],
}
foreach name : ['cambi', 'ciede', 'psnr_hvs', 'ssim']
  suites += {name: ['cpu', 'shaders']}
endforeach
foreach name, sources : c_tests
  program = executable('test-' + name, sources, dependencies: harness)
  test(name, program, suite: suites.get(name, 'cpu'), timeout: 300)
  if name in ['psnr_hvs', 'ssim']
    test(name + '-slow', program, args: '--slow', suite: 'slow', timeout: 300)
  endif
endforeach
map_twins = executable('test-map-twins', files('../../features/map/test_twins.c'), dependencies: harness)
test('map-twins', map_twins, suite: ['slow', 'shaders'], timeout: 600)

comma_locale = []
comma_environment = {}
localedef = find_program('localedef', required: false)
if localedef.found() and fs.exists('/usr/share/i18n/locales/de_DE')
  comma_locale = custom_target(output: 'comma', command: [localedef, '-i', 'de_DE', '-f', 'ISO-8859-1', '@OUTPUT@'])
  comma_environment = {'LOCPATH': meson.current_build_dir()}
endif
test('locale', executable('test-locale', 'test_locale.c', dependencies: harness), env: comma_environment, depends: comma_locale)

producer = declare_dependency(
  link_with: static_library('producer', files('producer.c', 'surface.c'), dependencies: harness),
  dependencies: [harness, dependency('vulkan')],
)
test('interop', executable('test-interop', files('test_interop.c'), dependencies: producer), suite: ['shaders', 'threads'], timeout: 300)
benchmark('calls', executable('bench-calls', files('bench_calls.c'), dependencies: producer), timeout: 300)

twins = executable('test-twins', files('test_twins.c'), dependencies: harness)
test('twins', twins, suite: ['cpu', 'shaders'], timeout: 600, priority: 2)
benchmark('kernels', twins, args: '--bench', timeout: 300)

test('build', python, args: [files('test_build.py'), '-v'], env: {'PACK_SHADER': pack_shader.full_path()}, depends: pack_shader)
