project(
  'xputrace',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0.1',
  default_options: ['c_std=gnu11', 'warning_level=2', 'werror=false', 'buildtype=debugoptimized', 'pkgconfig.relocatable=true'],
)

cc = meson.get_compiler('c')
python = find_program('python3')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DXT_VERSION="@0@"'.format(meson.project_version()),
  '-fvisibility=hidden',
  language: 'c',
)
# Tuned for a generic processor, small structures are zeroed with `rep stos`, which is slow to start.
add_project_arguments('-mtune=icelake-server', '-mprfchw', '-fno-plt', language: 'c')
# A call passes through a dozen files of the tracer, on a processor whose caches the driver has just emptied.
links_whole = cc.get_id() == 'gcc' and get_option('b_sanitize') == 'none' and get_option('optimization') != '0'
whole_program_args = links_whole ? ['-flto'] : []
# Before 2.34, glibc keeps these apart from libc.
add_project_dependencies(dependency('threads'), cc.find_library('dl'), language: 'c')
root_inc = include_directories('.')

# The headers decide which calls are traced, so they may be newer than the loader that the programs link.
if get_option('ze_include_dir') != ''
  ze_include_dir = get_option('ze_include_dir')
else
  system_headers = dependency('level-zero', version: '>= 1.32', method: 'pkg-config', allow_fallback: false, required: false)
  if system_headers.found()
    ze_include_dir = system_headers.get_variable('includedir')
  else
    ze_include_dir = subproject('level-zero').get_variable('include_dir')
  endif
endif
ze_header_dir = ze_include_dir / 'level_zero'
if not cc.compiles(
  '''#include "@0@/ze_api.h"
  _Static_assert(ZE_API_VERSION_CURRENT >= ZE_MAKE_VERSION(1, 17), "release 1.32 has API 1.17");'''.format(ze_header_dir),
  name: 'Level Zero headers 1.32 or newer',
)
  error(ze_header_dir, 'does not hold Level Zero headers 1.32 or newer; scripts/build gets them')
endif
# Naming /usr/include would put it ahead of the compiler's own headers.
ze_headers = declare_dependency(compile_args: ze_include_dir == '/usr/include' ? [] : ['-isystem' + ze_include_dir])
# Any release since 2022 will do.
cl_include_dir = dependency('OpenCL-Headers', method: 'pkg-config').get_variable('includedir')
if cl_include_dir != '/usr/include'
  add_project_arguments('-isystem' + cl_include_dir, language: 'c')
endif
ze_loader = dependency('libze_loader').partial_dependency(link_args: true, links: true)
jansson = dependency('jansson', version: '>=2.11')

subdir('common')
subdir('writer')
subdir('tools/analysis')
subdir('collector')
subdir('interpose')
subdir('tools/sim')
subdir('tools/demo')
subdir('tools')

in_wheel = {}
if get_option('python_package')
  subdir('python')
endif

# The products are declared here so that they lie side by side at the top of the build folder.
tracer = shared_library(
  'xputrace',
  interpose_sources,
  c_args: whole_program_args,
  dependencies: tracer_deps,
  link_args: tracer_link_args,
  link_depends: tracer_link_depends,
  install: true,
  kwargs: in_wheel,
)
xputrace = executable('xputrace', command_sources, c_args: command_args, dependencies: command_deps, install: true, kwargs: in_wheel)
sim = shared_module(
  'xputrace-sim',
  sim_sources,
  c_args: sim_args,
  link_args: sim_link_args,
  link_depends: sim_exports,
  dependencies: sim_deps,
  install: true,
  kwargs: in_wheel,
)
demo = executable('xputrace-demo', demo_sources, dependencies: [ze_headers, ze_loader], install: true, kwargs: in_wheel)
self_test_scenarios = executable(
  'xputrace-scenarios',
  self_test_scenario_sources,
  include_directories: root_inc,
  dependencies: [ze_headers, ze_loader],
  install: true,
  kwargs: {'install_dir': get_option('libexecdir')} + in_wheel,
)

if get_option('python_package')
  subdir_done()
endif

install_headers('include/xputrace.h')
install_subdir('docs', install_dir: get_option('datadir') / 'doc/xputrace')
install_data('README.md', 'CHANGELOG.md', install_dir: get_option('datadir') / 'doc/xputrace')
import('pkgconfig').generate(
  name: 'xputrace',
  description: 'Ranges, control and subscribers for the xputrace tracer. The header finds the tracer at run time.',
  libraries: '-ldl',
  variables: {'preload': '${prefix}' / get_option('libdir') / 'libxputrace.so'},
)
subdir('tools/manual')

check = dependency('check')
subdir('tests')
