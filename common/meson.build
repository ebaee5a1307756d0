generator_folder = meson.project_source_root() / 'scripts/generator'
generator_command = [python, '-B', generator_folder / 'generate.py', '--level-zero', ze_header_dir, files('extensions.h')]
generator_command += ['--opencl', cl_include_dir / 'CL', '--mpi', files('mpi_api.h')]
generator_inputs = [ze_header_dir / 'ze_api.h', files('mpi_api.h')]
foreach name : ['description', 'generate', 'level_zero', 'mpi', 'opencl', 'tables', 'wrappers']
  generator_inputs += generator_folder / name + '.py'
endforeach

api_tables = custom_target(
  'API tables',
  output: ['api_ids.h', 'level_zero_args.h', 'opencl_args.h', 'mpi_args.h', 'api_tables.c'],
  command: generator_command + ['--tables', '@OUTDIR@'],
  depend_files: generator_inputs,
)

common_sources = files(
  'api.c',
  'clock_map.c',
  'descriptor.c',
  'device_selection.c',
  'devices.c',
  'exec_check.c',
  'handle_map.c',
  'interned.c',
  'launcher.c',
  'locks.c',
  'message.c',
  'number_list.c',
  'output_path.c',
  'patterns.c',
  'placement.c',
  'processors.c',
  'quantity.c',
  'rank.c',
  'settings.c',
  'settings_read.c',
  'stamp.c',
  'stock.c',
  'text.c',
  'trace_clock.c',
  'words.c',
  'worker.c',
)
subdir('metrics')

common_lib = static_library('common', common_sources, api_tables, include_directories: root_inc, dependencies: [ze_headers, metrics_headers], c_args: whole_program_args, pic: true)
common_dep = declare_dependency(
  link_with: common_lib,
  link_args: links_whole ? ['-flto', '-flto-partition=one'] : [],
  sources: [api_tables[0], api_tables[1], api_tables[2], api_tables[3]],
  include_directories: root_inc,
  dependencies: ze_headers,
)
