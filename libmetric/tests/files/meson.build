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

# This needs only libavcodec, so it also runs in the thread sanitizer's build, which has no libav otherwise.
scheduler_libraries = [dependency('libavcodec', required: false), dependency('libavutil', required: false)]
if scheduler_libraries[0].found() and scheduler_libraries[1].found()
  test(
    'gop-scheduler',
    executable(
      'test-gop-scheduler',
      'test_gop_scheduler.c',
      files('../../media/codec.c', '../../media/entry_points.c', '../../media/gop_scheduler.c', '../../media/gop_segment.c'),
      dependencies: [harness, scheduler_libraries, dependency('zlib')],
    ),
    suite: 'threads',
    timeout: 120,
  )
endif
