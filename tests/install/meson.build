installed = [xputrace, tracer, sim, demo, self_test_scenarios, man_page]
install_env = python_env + {'XT_PREFIX': get_option('prefix'), 'CC': ' '.join(cc.cmd_array())}
# The self-test's own test lies with the scenarios, so that it runs on the real driver too.
foreach name : ['install', 'package', 'self_test', 'wheel']
  test(name, python, args: unittest + ('test_' + name), env: install_env, depends: installed, suite: 'install', timeout: 600)
endforeach
