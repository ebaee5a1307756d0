# A wheel has the products side by side in the package, as they lie in the build folder.
interpreter = import('python').find_installation(pure: false)
interpreter.install_sources(
  'xputrace/__init__.py',
  'xputrace/__main__.py',
  'xputrace/_recording.py',
  'xputrace/_trace.py',
  'xputrace/py.typed',
  subdir: 'xputrace',
)
in_wheel = {'install_dir': interpreter.get_install_dir() / 'xputrace/bin', 'install_tag': 'python-runtime'}
