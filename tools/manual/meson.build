man_page = custom_target(
  'man page',
  output: 'xputrace.1',
  command: [python, files('man_page.py'), xputrace],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)
install_data('completion.bash', rename: 'xputrace', install_dir: get_option('datadir') / 'bash-completion/completions')

settings_page = executable('settings-page', 'settings_page.c', dependencies: common_dep)
settings_doc = meson.project_source_root() / 'docs/settings.md'
run_target('update-settings-page', command: ['sh', '-c', '"$0" >"$1"', settings_page, settings_doc])
test('settings_page', find_program('sh'), args: ['-c', '"$0" | diff "$1" -', settings_page, settings_doc], suite: 'manual')
