command_sources += files('evidence.c', 'judge.c', 'self_test.c', 'trial.c')

# The part of the tests' scenarios that the self-test runs, which is installed with the command.
self_test_scenario_sources = demo_kernel_sources
foreach name : ['app', 'commands', 'event', 'event_uses', 'lists', 'module', 'route', 'versions']
  self_test_scenario_sources += files(meson.project_source_root() / 'tests/scenarios/programs' / name + '.c')
endforeach
