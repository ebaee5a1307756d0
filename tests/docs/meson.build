test(
  'pages',
  python,
  args: ['-B', files('test_pages.py')],
  env: {
    'XT_BUILD_DIR': meson.project_build_root(),
    'PYTHONPATH': meson.project_source_root() / 'tests/command',
  },
  suite: 'docs',
  timeout: 300,
)
