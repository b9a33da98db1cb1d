# What pip installs; see ../setup.py. binding.so contains both libraries, and uses its own copy
# of them even in a process that has loaded another.
model_licence = model_folder == '' ? [] : fs.copyfile(licence, 'LICENSE.models')
binding = shared_library(
  'binding',
  binding_source,
  model_licence,
  fs.copyfile(meson.project_source_root() / 'LICENSE', 'LICENSE'),
  name_prefix: '',
  name_suffix: 'so',
  dependencies: command_dep,
  link_whole: [files_archive, libmetric_archive],
  link_args: cc.get_supported_link_arguments('-Wl,-Bsymbolic', '-Wl,--version-script=' + binding_map),
  link_depends: binding_map,
)
alias_target('python-package', binding, compiler_module)
