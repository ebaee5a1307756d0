test('layout', python, args: ['-B', files('test_layout.py')], suite: 'layout')
