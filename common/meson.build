common_sources = files(
  'descriptor.c',
  'device_selection.c',
  'devices.c',
  'message.c',
  'output_path.c',
  'rank.c',
  'settings.c',
  'text.c',
)

common_lib = static_library('common', common_sources, include_directories: root_inc, dependencies: ze_headers, pic: true)
common_dep = declare_dependency(link_with: common_lib, include_directories: root_inc, dependencies: ze_headers)
