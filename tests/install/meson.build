installed = [xputrace, tracer, sim, demo, self_test_scenarios, man_page]
install_env = {
  'XT_BUILD_DIR': meson.project_build_root(),
  'XT_PREFIX': get_option('prefix'),
  'CC': ' '.join(cc.cmd_array()),
  'PYTHONPATH': meson.project_source_root() / 'tests/scenarios',
}
# The self-test's own test lies with the scenarios, so that it runs on the real driver too.
foreach name, script : {'install': 'test_install.py', 'self_test': '../scenarios/test_self_test.py'}
  test(name, python, args: ['-B', files(script)], env: install_env, depends: installed, suite: 'install', timeout: 600)
endforeach
