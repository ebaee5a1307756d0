test('layout', python, args: unittest + 'test_layout', env: python_env, depends: xputrace, suite: 'layout')
