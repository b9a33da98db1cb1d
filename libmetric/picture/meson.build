library_sources += files(
  'picture.c',
  'picture_copy.c',
  'picture_pool.c',
)
