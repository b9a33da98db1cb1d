files_sources += vmaf_format_sources
files_sources += files(
  'baseline.c',
  'destinations.c',
  'font.c',
  'html.c',
  'image_file.c',
  'json.c',
  'junit.c',
  'map_files.c',
  'map_image.c',
  'output.c',
  'page_stills.c',
  'pair_report.c',
  'provenance.c',
  'screen_image.c',
  'summary.c',
  'summary_csv.c',
  'text_table.c',
)
# A script may use, while it loads, only what those before it define.
page_sources = files('page/page.html', 'page/page.css')
page_scripts = ['elements', 'numbers', 'data', 'choice', 'table', 'facts', 'score_tables', 'axes', 'rate_chart']
foreach name : page_scripts + ['time_chart', 'time_cursor', 'viewer', 'map_overlay', 'moments', 'main']
  page_sources += files('page' / name + '.js')
endforeach
files_sources += custom_target(
  input: page_sources,
  output: 'page.c',
  command: [python, files('page/embed.py'), '@OUTPUT@', '@INPUT@'],
)
files_dependencies += [dependency('libjpeg'), dependency('libpng')]
