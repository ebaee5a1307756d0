common_sources = files(
  'rank.c',
  'text.c',
)

common_lib = static_library('common', common_sources, include_directories: root_inc, dependencies: ze_headers, pic: true)
common_dep = declare_dependency(link_with: common_lib, include_directories: root_inc, dependencies: ze_headers)
