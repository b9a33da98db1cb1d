if have_libav
  test('vulkan-video', executable('test-vulkan-video', 'test_vulkan_video.c', dependencies: [files_dep, harness]), suite: 'libav')
endif
scratch = declare_dependency(
  link_with: static_library('scratch', 'scratch.c', dependencies: harness),
  dependencies: [files_dep, harness],
)
test(
  'files',
  executable('test-files', 'test_files.c', c_args: files_args, dependencies: scratch),
  # Under its usual name, LOCPATH makes glibc leak while libav's dependencies are being loaded.
  env: {'METRIC_TEST_LOCALES': comma_environment.get('LOCPATH', '')},
  depends: comma_locale,
  suite: ['libav', 'threads'],
  timeout: 120,
)
