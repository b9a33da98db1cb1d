# What other projects link: the static archive, the pkg-config file and the Meson dependency.

# Hidden symbols still clash in a static link. So an archive's objects are merged into one, in which only the public
# names stay global. These are the two commands; the second is followed by a pattern, the input and the output.
objcopy_name = run_command(cc.cmd_array(), '-print-prog-name=objcopy', check: false).stdout().strip()
objcopy = find_program(objcopy_name == '' ? 'objcopy' : objcopy_name, required: false)
can_seal = objcopy.found() and cc.has_link_argument('-Wl,--no-whole-archive')
merge_objects = [
  cc.cmd_array(),
  ['-r', '-nostdlib', '-o', '@OUTPUT@'],
  get_option('b_lto') ? ['-flto', cc.get_supported_arguments('-flinker-output=nolto-rel')] : [],
  ['-Wl,--whole-archive', '@INPUT0@', '-Wl,--no-whole-archive'],
]
keep_global = [objcopy, '--wildcard', '--keep-global-symbol']

if can_seal
  merged = custom_target(input: libmetric_unsealed, output: 'merged.o', command: merge_objects)
  sealed = custom_target(input: merged, output: 'metric.o', command: [keep_global, 'metric_*', '@INPUT@', '@OUTPUT@'])
  libmetric_archive = static_library('metric', sealed, install: true)
else
  libmetric_archive = static_library('metric', link_whole: libmetric_unsealed, install: true)
endif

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

install_man('../../resource/libmetric.3')
install_data('../../LICENSE', install_dir: get_option('datadir') / 'doc/libmetric')
if get_option('tools')
  install_man('../../resource/metric-bench.1', '../../resource/metric-diff.1')
endif
