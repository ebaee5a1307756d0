command_sources = files(
  'command/arguments.c',
  'command/control.c',
  'command/devices.c',
  'command/environment.c',
  'command/explain.c',
  'command/loader.c',
  'command/main.c',
  'command/program.c',
  'command/recover.c',
  'command/regions.c',
  'command/run.c',
  'command/running.c',
  'command/status.c',
)
command_deps = [writer_dep, jansson, cc.find_library('dl', required: false)]

# The installed command finds its libraries by a relative path, so an installation can be moved.
libdir_from_bindir = run_command(
  python,
  '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / get_option('libdir'),
  get_option('prefix') / get_option('bindir'),
  check: true,
).stdout().strip()
command_args = ['-DXT_LIBDIR_FROM_BINDIR="@0@"'.format(libdir_from_bindir)]
