scratch = declare_dependency(
  link_with: static_library('scratch', 'scratch.c', dependencies: harness),
  dependencies: [files_dep, harness],
)
test(
  'files',
  executable('test-files', 'test_files.c', c_args: files_args, dependencies: scratch),
  env: comma_environment,
  depends: comma_locale,
  suite: 'threads',
  timeout: 120,
)
