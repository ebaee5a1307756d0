sim_sources = files(
  'agenda.c',
  'append.c',
  'append_launch.c',
  'append_memory.c',
  'append_sync.c',
  'command.c',
  'core.c',
  'counter_event.c',
  'device.c',
  'dispatch.c',
  'driver.c',
  'engine.c',
  'event.c',
  'event_pool.c',
  'faults.c',
  'graph.c',
  'job.c',
  'kernel.c',
  'list.c',
  'machine.c',
  'memory.c',
  'metric_catalog.c',
  'metric_group.c',
  'metric_query.c',
  'module.c',
  'mutable.c',
  'printf.c',
  'queue.c',
  'settings.c',
  'signal_state.c',
  'spirv.c',
)
# Entry points have the API's signatures, whatever they use of them.
sim_args = ['-Wno-unused-parameter']
sim_deps = [ze_headers, dependency('threads')]
sim_exports = files('exports.map')
# The loader closes its drivers at exit, while the engine's thread may still run.
sim_link_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-Bsymbolic', '-Wl,-z,nodelete']
