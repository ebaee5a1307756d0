workload = executable(
  'workload',
  ['workload.c', '../scenarios/programs/app.c', demo_kernel_sources],
  include_directories: root_inc,
  dependencies: scenario_deps + [ze_loader],
)
metrics_programs = [workload, shared_module('metrics-libraries', 'libraries.c'), tracer, xputrace, sim] + scenario_programs
metrics_programs += shared_module('metrics-kernel', 'kernel.c', include_directories: root_inc)
metrics_env = {
  'XT_BUILD_DIR': meson.project_build_root(),
  'PYTHONPATH': ':'.join([meson.current_source_dir() / '../command', meson.current_source_dir() / '../scenarios', benchmarks_dir]),
}

foreach name : ['benchmarks', 'commands', 'custom', 'failures', 'kernels', 'over_time', 'passes', 'sensors']
  script = files('test_@0@.py'.format(name))
  test('metrics_' + name, python, args: ['-B', script], env: metrics_env, depends: metrics_programs, suite: 'metrics', timeout: 300)
endforeach

benchmark('metrics', python, args: ['-B', files('benchmark.py')], env: metrics_env, depends: metrics_programs, timeout: 900, verbose: true)

lines_binary = '-DLINES_BINARY="@0@"'.format(meson.current_source_dir() / 'data/lines.bin')
foreach name : ['binary', 'parsers', 'totals']
  program = executable('test_' + name, 'test_@0@.c'.format(name), c_args: lines_binary, dependencies: harness)
  test('metrics_' + name, program, suite: 'metrics')
endforeach

program = executable('test_simulated_rules', 'test_simulated_rules.c', link_with: fixture, dependencies: fixture_deps)
test('metrics_simulated_rules', program, depends: sim, suite: 'metrics')
