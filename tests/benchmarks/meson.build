benchmarks_dir = meson.current_source_dir()
workloads = executable(
  'workloads',
  files('floors.c', 'workloads.c', '../scenarios/programs/app.c', '../scenarios/programs/module.c'),
  [scenario_modules, demo_kernel_sources],
  include_directories: root_inc,
  dependencies: scenario_deps + [ze_loader, dependency('threads')],
)
executable('opencl_floor', 'opencl_floor.c', include_directories: root_inc, dependencies: dependency('OpenCL'))

benchmark(
  'overhead',
  python,
  args: ['-B', files('overhead.py')],
  env: {'XT_BUILD_DIR': meson.project_build_root()},
  depends: [workloads, tracer, sim],
  timeout: 1800,
  verbose: true,
)
