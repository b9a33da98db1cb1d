# The examples link the library as another project would. They are built with the tests, and never installed.
if not cmocka.found()
  subdir_done()
endif

examples = [
  executable('ladder', 'ladder.c', dependencies: files_public_dep),
  executable('score', 'score.c', dependencies: metric_public_dep),
  executable('vulkan', 'vulkan.c', dependencies: [metric_public_dep, dependency('vulkan')]),
]
x264 = dependency('x264', required: false)
if x264.found()
  examples += executable('encode', 'encode.c', dependencies: [metric_public_dep, x264])
endif

test(
  'examples',
  python,
  args: ['-m', 'unittest', '-v', 'test_examples'],
  workdir: meson.current_source_dir() / 'tests',
  env: tool_environment + {
    'METRIC_EXAMPLES': meson.current_build_dir(),
    'METRIC_HAS_X264': x264.found().to_int().to_string(),
  },
  depends: [examples, metric],
  timeout: 120,
)
