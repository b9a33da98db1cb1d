# A system needs every function of the headers here. `resident_dep` keeps a shared library from being
# unloaded. Only the commands link `command_os_sources`, with `command_os_args`.
support_sources += files('host.c', 'path_names.c')
os_dependencies = [threads]
command_os_args = []
if host_machine.system() == 'windows'
  foreach name : ['aligned', 'clock', 'cores', 'input', 'library', 'locale', 'path', 'process', 'thread', 'win32']
    support_sources += files('windows' / name + '.c')
  endforeach
  support_sources += files('no_huge_pages.c')
  os_dependencies += cc.find_library('bcrypt')
  if host_machine.cpu_family() == 'x86_64'
    support_sources += files('windows/math.c')
    wrap_args = []
    foreach name : 'atan atan2 cbrt cos exp exp2 expm1 hypot log log10 log1p log2 pow sin tan'.split()
      wrap_args += f'-Wl,--wrap=@name@,--wrap=@name@f'
    endforeach
    os_dependencies += declare_dependency(link_args: wrap_args)
  endif
  resident_dep = declare_dependency(sources: files('windows/resident.c'), include_directories: private_include)
  command_os_sources = files('windows/arguments.c', 'windows/signals.c', 'windows/start.c')
  command_os_args = ['-municode']
  subdir_done()
endif

foreach name : ['aligned', 'clock', 'input', 'library', 'locale', 'path', 'process', 'thread']
  support_sources += files('posix' / name + '.c')
endforeach
os_dependencies += dependency('dl')
command_os_sources = files('posix/signals.c')
if host_machine.system() == 'darwin'
  support_sources += files('macos/cores.c', 'macos/library.c', 'macos/process.c', 'no_huge_pages.c')
  resident_dep = declare_dependency(sources: files('macos/resident.c'))
else
  support_sources += files('linux/cores.c', 'linux/huge_pages.c', 'linux/library.c', 'linux/process.c')
  resident_dep = declare_dependency(link_args: '-Wl,-z,nodelete')
endif
