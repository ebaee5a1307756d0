test('pages', python, args: unittest + 'test_pages', env: python_env, suite: 'docs', timeout: 300)
