late_library = shared_library(
  'late',
  'programs/late_library.c',
  dependencies: ze_loader,
  # Depending on the loader is what puts its destructor before the loader's.
  override_options: ['b_asneeded=false'],
  link_args: ['-Wl,--no-as-needed', '-lze_loader'],
)
scenario_sources = files(
  'programs/app.c',
  'programs/calls.c',
  'programs/commands.c',
  'programs/event.c',
  'programs/event_uses.c',
  'programs/events.c',
  'programs/independent.c',
  'programs/lists.c',
  'programs/module.c',
  'programs/processes.c',
  'programs/random.c',
  'programs/random_steps.c',
  'programs/route.c',
  'programs/stand_ins.c',
)
scenario_deps = [ze_headers, cc.find_library('dl', required: false)]
scenario_programs = [
  executable(
    'scenarios',
    [scenario_sources, scenario_modules, demo_kernel_sources],
    include_directories: root_inc,
    link_with: late_library,
    dependencies: scenario_deps + [ze_loader, dependency('threads')],
  ),
  executable('unlinked', 'programs/unlinked.c', demo_kernel_sources, include_directories: root_inc, dependencies: scenario_deps),
  shared_module('lock-signal', 'programs/lock_signal.c', include_directories: root_inc, dependencies: scenario_deps),
  shared_module('free-wrapper', 'programs/free_wrapper.c', dependencies: scenario_deps),
  shared_module('busy-core', 'programs/busy_core.c'),
  shared_module('sandbox', 'programs/sandbox.c'),
  shared_module('scope-spy', 'programs/scope_spy.c', dependencies: scenario_deps),
]

# A sanitizer's runtime has to be preloaded ahead of the tracer.
sanitizer_runtime = ''
foreach sanitizer, library : {'address': 'libasan.so', 'thread': 'libtsan.so'}
  if sanitizer in get_option('b_sanitize')
    sanitizer_runtime = run_command(cc.cmd_array(), '-print-file-name=' + library, check: true).stdout().strip()
  endif
endforeach
configure_file(
  input: 'build.json.in',
  output: 'build.json',
  configuration: {'SANITIZER_RUNTIME': sanitizer_runtime, 'ZE_HEADER_DIR': ze_header_dir},
)

foreach name : ['calls', 'commands', 'events', 'faults', 'interposition', 'lists', 'processes', 'random', 'settings']
  test(
    'scenarios_' + name,
    python,
    args: unittest + ('test_' + name),
    env: python_env,
    depends: scenario_programs + [tracer, xputrace, sim, demo],
    suite: 'scenarios',
    timeout: 900,
  )
endforeach
