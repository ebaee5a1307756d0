api_deps = scenario_deps + [ze_loader, dependency('threads')]
app_sources = files(
  '../scenarios/programs/app.c',
  '../scenarios/programs/event.c',
  '../scenarios/programs/route.c',
)
api_library = static_library('app', app_sources + demo_kernel_sources, include_directories: root_inc, dependencies: api_deps)
api_include = [root_inc, include_directories('../../include', '../scenarios/programs')]

api_programs = [
  executable(
    'api',
    'programs/clocks.c',
    'programs/control.c',
    'programs/endings.c',
    'programs/itt.c',
    'programs/ranges.c',
    'programs/stacks.c',
    'programs/subscribers.c',
    include_directories: api_include,
    link_whole: api_library,
    link_with: shared_library('annotator', 'programs/annotator.c', include_directories: root_inc, dependencies: scenario_deps),
    dependencies: api_deps,
  ),
]
foreach name : ['allocations', 'kernel_times']
  shared_module(name, '../../examples/@0@.c'.format(name), include_directories: api_include)
endforeach
api_costs = executable('costs', 'programs/costs.c', include_directories: api_include, link_whole: api_library, dependencies: api_deps)

foreach name : ['clocks', 'control', 'endings', 'header', 'itt', 'log', 'python', 'ranges', 'stacks', 'subscribers', 'sycl']
  test(
    'api_' + name,
    python,
    args: unittest + ('test_' + name),
    env: python_env,
    depends: api_programs + scenario_programs + [tracer, xputrace, sim, demo],
    suite: 'api',
    timeout: 900,
  )
endforeach

python_reader = shared_module(
  'python_reader',
  'programs/python_reader.c',
  '../../collector/core/python.c',
  dependencies: [common_dep, dependency('dl')],
)
benchmark(
  'python',
  python,
  args: ['-B', files('python_costs.py')],
  env: python_env,
  depends: [python_reader, tracer, sim],
  timeout: 600,
  verbose: true,
)
benchmark(
  'api',
  python,
  args: ['-B', files('costs.py')],
  env: python_env,
  depends: [api_costs, tracer, sim],
  timeout: 600,
  verbose: true,
)
