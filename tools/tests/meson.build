# metric-diff with a fault planted between it and the library.
planted_diff = executable(
  'planted-diff',
  diff_sources,
  files('plant.c'),
  link_args: '-Wl,--wrap=metric_scorer_receive',
  dependencies: diff_dependencies,
)

stalled_metric = executable(
  'stalled-metric',
  files('../score/main.c', 'stall.c'),
  link_args: '-Wl,--wrap=fsync',
  dependencies: job_dep,
)

test(
  'tools-job',
  executable(
    'test-job',
    'test_job.c',
    c_args: '-DTESTDATA="@0@"'.format(meson.project_source_root() / 'testdata'),
    dependencies: [job_dep, cmocka],
  ),
)

tool_environment = {
  'METRIC_TOOLS': fs.parent(metric.full_path()),
  'METRIC_HAS_LIBAV': have_libav.to_int().to_string(),
  'PYTHONDONTWRITEBYTECODE': '1',
}
foreach name : ['backends', 'containers', 'endings', 'gate', 'inputs', 'maps', 'page', 'reports', 'shards', 'slips']
  test(
    'tools-' + name,
    python,
    args: ['-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: tool_environment,
    depends: [metric, metric_diff, metric_bench, planted_diff, stalled_metric],
    suite: name == 'page' ? 'browser' : [],
    timeout: 600,
    priority: 1,
  )
endforeach
