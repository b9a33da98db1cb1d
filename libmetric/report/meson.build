files_sources += vmaf_format_sources
files_sources += files(
  'baseline.c',
  'destinations.c',
  'font.c',
  'html.c',
  'jpeg.c',
  'json.c',
  'junit.c',
  'map_files.c',
  'map_image.c',
  'output.c',
  'pair_report.c',
  'provenance.c',
  'summary.c',
  'summary_csv.c',
  'text_table.c',
)
files_sources += custom_target(
  input: files('page/embed.py', 'page/page.html', 'page/page.css', 'page/page.js'),
  output: 'page.c',
  command: [
    [python, '@INPUT0@', '@OUTPUT@'],
    ['metric_page_markup', '@INPUT1@', 'metric_page_style', '@INPUT2@', 'metric_page_script', '@INPUT3@'],
  ],
)
files_dependencies += [dependency('libjpeg'), dependency('libpng')]
