test('vulkan-executor', executable('test-vulkan-executor', 'test_executor.c', dependencies: harness), suite: ['shaders', 'threads'], timeout: 300)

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
  command: [pack_shader, '@INPUT@', '@OUTPUT@', 'probe_shader', 'tests/vulkan/probe/layout.h'],
)
test('probe', executable('test-probe', 'test_probe.c', probe_shader, dependencies: harness), suite: 'shaders', timeout: 300)

producer = declare_dependency(
  link_with: static_library('producer', files('producer.c', 'surface.c'), dependencies: harness),
  dependencies: [harness, dependency('vulkan')],
)
test('interop', executable('test-interop', files('test_interop.c'), dependencies: producer), suite: ['shaders', 'threads'], timeout: 300)
benchmark('calls', executable('bench-calls', files('bench_calls.c'), dependencies: producer), timeout: 300)
