files_sources += files(
  'bd_rate.c',
  'curves.c',
  'encodes.c',
  'frame_numbers.c',
  'gate.c',
  'names.c',
  'result.c',
  'shot_list.c',
  'shots.c',
  'statistics.c',
  'storage.c',
  'table.c',
)
