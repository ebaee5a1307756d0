# Headers only. The source tree has them in include/, whereas programs name them as level_zero/*.h.
project('level-zero', version: '1.32.0', license: 'MIT')

include_dir = meson.current_build_dir()
run_command('ln', '-sfn', meson.current_source_dir() / 'include', include_dir / 'level_zero', check: true)
