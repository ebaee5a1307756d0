command_sources += files('evidence.c', 'judge.c', 'self_test.c', 'trial.c')

# The part of the tests' scenarios that the self-test runs, which is installed with the command.
scenario_dir = meson.project_source_root() / 'tests/scenarios/programs'
scenario_modules = spirv.process(scenario_dir / 'bare.spvasm', scenario_dir / 'talker.spvasm')
self_test_scenario_sources = [demo_kernel_sources, scenario_modules]
foreach name : ['app', 'commands', 'event', 'event_uses', 'lists', 'module', 'route', 'versions']
  self_test_scenario_sources += files(scenario_dir / name + '.c')
endforeach
