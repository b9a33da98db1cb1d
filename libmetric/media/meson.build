libav = []
foreach name : ['libavformat', 'libavcodec', 'libavfilter', 'libavutil', 'libswscale']
  libav += dependency(name, required: get_option('libav'))
endforeach
have_libav = true
foreach part : libav
  have_libav = have_libav and part.found()
endforeach

files_sources += files(
  'convert.c',
  'converters.c',
  'matrix.c',
  'pictures.c',
  'planar.c',
  'reader.c',
  'rgb.c',
  'scaler.c',
  'source.c',
  'stream.c',
  'tee.c',
  'thumbnail.c',
  'y4m.c',
)
files_dependencies += [cc.find_library('yuv', has_headers: 'libyuv.h')]
files_sources += files('dash.c', 'hls.c', 'playlist.c', 'segments.c', 'xml_tree.c')
files_dependencies += dependency('expat')
# These parsers serve the decoders. They need no libav, so that they can be fuzzed without it.
files_sources += files('boxes.c', 'film_grain.c', 'image_tags.c')
if have_libav
  files_sources += files('decoder.c', 'demuxer.c', 'keyframe_index.c', 'seeking.c', 'unpack.c')
  # These decode with threads, and on the GPU.
  files_sources += files(
    'codec.c',
    'entry_points.c',
    'fast_decoding.c',
    'gop_scheduler.c',
    'gop_segment.c',
    'hardware.c',
    'nvdec.c',
    'packet_history.c',
    'simulated_route.c',
    'vulkan_video.c',
  )
  # These find out what a file holds, and give its frames as a player shows them.
  files_sources += files('describe.c', 'filter.c', 'filter_graph.c', 'filter_grey.c')
  files_sources += files('profile.c', 'recolour.c', 'tiles.c')
  files_dependencies += dependency('lcms2')
  files_sources += files('components.c', 'memory_image.c')
  files_dependencies += libav
endif
files_args = ['-DHAVE_LIBAV=@0@'.format(have_libav.to_int())]
