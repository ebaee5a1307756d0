command_sources = files(
  'command/arguments.c',
  'command/control.c',
  'command/devices.c',
  'command/diff.c',
  'command/doctor.c',
  'command/environment.c',
  'command/exit_report.c',
  'command/explain.c',
  'command/export_summary.c',
  'command/inspect.c',
  'command/loader.c',
  'command/main.c',
  'command/merge.c',
  'command/metrics.c',
  'command/metrics_check.c',
  'command/monitor.c',
  'command/notices.c',
  'command/operands.c',
  'command/passes.c',
  'command/program.c',
  'command/recover.c',
  'command/regions.c',
  'command/report.c',
  'command/run.c',
  'command/selection.c',
  'command/running.c',
  'command/status.c',
  'command/view.c',
)
command_deps = [analysis_dep, writer_dep, jansson]

# The installed command finds its other files by relative paths, so an installation can be moved.
command_args = []
foreach folder : ['libdir', 'libexecdir']
  from_bindir = run_command(
    python,
    '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
    get_option('prefix') / get_option(folder),
    get_option('prefix') / get_option('bindir'),
    check: true,
  ).stdout().strip()
  command_args += '-DXT_@0@_FROM_BINDIR="@1@"'.format(folder.to_upper(), from_bindir)
endforeach

subdir('command/self_test')
