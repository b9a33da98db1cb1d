fs = import('fs')
compile_library_shader = [compile_shader, '-I' + meson.current_source_dir()]

# The layers of the core library, lowest first. Each adds to library_sources.
library_sources = []
subdir('os')
subdir('base')
subdir('picture')
subdir('plan')
subdir('cpu')
subdir('vulkan/device')
subdir('vulkan/import')
subdir('vulkan/executor')
subdir('model')
subdir('plugin')
subdir('scorer')

# Only Vulkan's headers, wrapped to keep them out of the pkg-config file: the loader is opened at run time.
vulkan_headers = declare_dependency(
  compile_args: '-I' + dependency('vulkan').get_variable(pkgconfig: 'includedir'),
)
library_dependencies = [libm, threads, jansson, dependency('dl'), plugin_dependencies]
libmetric_archive = static_library(
  'metric',
  library_sources,
  c_args: ['-DMETRIC_VERSION="@0@"'.format(meson.project_version()), plugin_args],
  include_directories: public_include,
  dependencies: [library_dependencies, vulkan_headers],
  link_whole: feature_libraries,
  gnu_symbol_visibility: 'hidden',
  install: true,
)
libmetric = shared_library(
  'metric',
  link_whole: libmetric_archive,
  dependencies: library_dependencies,
  version: meson.project_version(),
  install: true,
)
install_headers('include/metric/metric.h', 'include/metric/vulkan.h', subdir: 'metric')

pkgconfig = import('pkgconfig')
pkgconfig.generate(
  libmetric,
  description: 'VMAF and its companion metrics on Vulkan and the CPU',
  libraries_private: library_dependencies,
)

link_statically = get_option('default_library') == 'static'
metric_public_dep = declare_dependency(
  link_with: link_statically ? libmetric_archive : libmetric,
  include_directories: public_include,
  dependencies: link_statically ? library_dependencies : [],
)
meson.override_dependency('metric', metric_public_dep)

install_man('../resource/libmetric.3')
install_data('../LICENSE', '../resource/NOTICES.md', install_dir: get_option('datadir') / 'doc/libmetric')
if get_option('tools')
  install_man('../resource/metric-bench.1', '../resource/metric-diff.1')
endif

# For this project's own programs and libraries: static, and with the internal headers.
metric_dep = declare_dependency(
  link_with: libmetric_archive,
  include_directories: [public_include, private_include],
  dependencies: library_dependencies,
)
