library_sources += files(
  'picture.c',
  'picture_copy.c',
  'picture_fetch.c',
  'picture_pool.c',
)
