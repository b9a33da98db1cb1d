# metric-diff with a fault planted between it and the library.
planted_diff = executable(
  'planted-diff',
  diff_sources,
  files('plant.c'),
  link_args: '-Wl,--wrap=metric_scorer_receive',
  dependencies: diff_dependencies,
)

tool_environment = {
  'METRIC_TOOLS': fs.parent(metric.full_path()),
  'METRIC_HAS_LIBAV': have_libav.to_int().to_string(),
  'PYTHONDONTWRITEBYTECODE': '1',
}
foreach name : ['backends', 'containers', 'gate', 'inputs', 'page', 'reports', 'slips']
  test(
    'tools-' + name,
    python,
    args: ['-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: tool_environment,
    depends: [metric, metric_diff, metric_bench, planted_diff],
    suite: name == 'page' ? 'browser' : [],
    timeout: 600,
    priority: 1,
  )
endforeach
