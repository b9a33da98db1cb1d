libav = []
foreach name : ['libavformat', 'libavcodec', 'libavutil', 'libswscale']
  libav += dependency(name, required: get_option('libav'))
endforeach
have_libav = true
foreach part : libav
  have_libav = have_libav and part.found()
endforeach
summary({'libav': have_libav, 'built-in models': model_folder != '', 'x86 SIMD': x86_simd}, bool_yn: true)

tool_sources = files(
  'common/flags.c',
  'common/interrupts.c',
  'common/messages.c',
  'common/model_string.c',
  'common/presets.c',
  'common/settings.c',
  'input/harmonise.c',
  'input/inputs.c',
  'input/lane.c',
  'input/pictures.c',
  'input/planar.c',
  'input/prepare.c',
  'input/scaler.c',
  'input/source.c',
  'input/stream.c',
  'input/thumbnail.c',
  'input/y4m.c',
  'report/escape.c',
  'report/output.c',
  'report/sheet.c',
)
tool_dependencies = [metric_dep, cc.find_library('yuv', has_headers: 'libyuv.h')]
if have_libav
  tool_sources += files('input/decoder.c', 'input/demuxer.c', 'input/landmarks.c', 'input/seeking.c', 'input/unpack.c')
  tool_dependencies += libav
endif
tool_args = ['-DHAVE_LIBAV=@0@'.format(have_libav.to_int())]
tools_dep = declare_dependency(
  link_with: static_library('tools', tool_sources, c_args: tool_args, dependencies: tool_dependencies, pic: true),
  include_directories: include_directories('.'),
  dependencies: tool_dependencies,
)

page = custom_target(
  input: files('report/page/embed.py', 'report/page/page.html', 'report/page/page.css', 'report/page/page.js'),
  output: 'page.c',
  command: [
    [python, '@INPUT0@', '@OUTPUT@'],
    ['page_markup', '@INPUT1@', 'page_style', '@INPUT2@', 'page_script', '@INPUT3@'],
  ],
)
subdir('maps')
job_sources = files(
  'report/formats.c',
  'report/html.c',
  'report/jpeg.c',
  'report/provenance.c',
  'report/stills.c',
  'report/summary.c',
  'report/table.c',
  'score/align.c',
  'score/command.c',
  'score/destinations.c',
  'score/devices.c',
  'score/echoes.c',
  'score/gate.c',
  'score/job.c',
  'score/listings.c',
  'score/manners.c',
  'score/merge.c',
  'score/merge_aggregates.c',
  'score/part.c',
  'score/part_describe.c',
  'score/part_parse.c',
  'score/parts.c',
  'score/relay.c',
  'score/run.c',
  'score/shard.c',
  'score/slips.c',
  'score/totals.c',
  'score/trace.c',
)
job_dependencies = [tools_dep, jansson, dependency('zlib'), dependency('libjpeg'), maps_dependencies]
job_dep = declare_dependency(
  link_with: static_library('job', job_sources, page, maps_sources, dependencies: job_dependencies, pic: true),
  dependencies: job_dependencies,
)
metric = executable('metric', 'score/main.c', dependencies: job_dep, install: true)
custom_target(input: metric, output: 'vmaf', command: [find_program('ln'), '-sf', 'metric', '@OUTPUT@'], build_by_default: true)

diff_dependencies = [tools_dep, jansson, dependency('expat')]
diff_sources = files(
  'diff/backends.c',
  'diff/heat.c',
  'diff/main.c',
  'diff/print.c',
  'diff/reports.c',
  'diff/saved.c',
  'diff/self_test.c',
  'diff/verdict.c',
)
metric_diff = executable('metric-diff', diff_sources, dependencies: diff_dependencies, install: true)

metric_bench = executable(
  'metric-bench',
  files('bench/clip.c', 'bench/main.c', 'bench/profile.c', 'bench/soak.c'),
  dependencies: tools_dep,
  install: true,
)
install_man('../resource/metric.1')
