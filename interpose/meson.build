entry_points = custom_target(
  'entry points',
  output: ['entries.c', 'exports.map'],
  command: generator_command + ['--wrappers', '@OUTDIR@', '--exports', files('exports.txt')],
  depend_files: generator_inputs,
)

interpose_sources = files(
  'api.c',
  'dlsym.c',
  'environment.c',
  'intercept.c',
  'itt.c',
  'itt_names.c',
  'level_zero/append_hooks.c',
  'level_zero/extension_hook.c',
  'level_zero/hooks.c',
  'level_zero/metric_hooks.c',
  'linkage.c',
  'locks.c',
  'mpi/entry.c',
  'mpi/library.c',
  'opencl/enqueue_hooks.c',
  'opencl/extension_hooks.c',
  'opencl/hooks.c',
  'opencl/sampling.c',
  'process.c',
  'routes.c',
  'scopes.c',
  'unseen.c',
  'weak.c',
  'xpti.c',
)
interpose_sources += entry_points[0]

tracer_deps = [collector_dep]
tracer_link_depends = entry_points[1]
tracer_link_args = [
  '-Wl,--version-script=' + entry_points[1].full_path(),
  # Our threads and exit handlers outlive a dlclose. Lazy binding takes a lock that a signal handler must not.
  '-Wl,-z,nodelete,-z,now',
  '-Wl,--wrap=pthread_mutex_lock,--wrap=pthread_mutex_trylock,--wrap=pthread_mutex_unlock',
]
