fixture_args = ['-DSIM_LIBRARY="@0@"'.format(sim.full_path())]
fixture_deps = [harness, ze_headers, ze_loader]
fixture = static_library('sim_fixture', 'fixture.c', demo_kernel_sources, c_args: fixture_args, dependencies: fixture_deps)

foreach name : ['engine', 'events', 'faults', 'machine', 'metrics', 'replay']
  program = executable('test_' + name, 'test_@0@.c'.format(name), c_args: fixture_args, link_with: fixture, dependencies: fixture_deps)
  test('sim_' + name, program, depends: sim, suite: 'sim')
endforeach
