foreach name : ['arithmetic', 'clocks', 'live', 'native', 'scan', 'series', 'tally', 'timeline', 'wording']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [harness, analysis_dep])
  test('analysis_' + name, program, suite: 'analysis')
endforeach

workloads = executable(
  'workloads',
  'planted.c',
  'script.c',
  'workloads.c',
  '../scenarios/programs/app.c',
  '../scenarios/programs/event.c',
  '../scenarios/programs/route.c',
  demo_kernel_sources,
  include_directories: root_inc,
  dependencies: [ze_headers, ze_loader, cc.find_library('dl', required: false)],
)

tests_folder = meson.project_source_root() / 'tests'
analysis_run = {
  'env': {
    'XT_BUILD_DIR': meson.project_build_root(),
    'PYTHONPATH': ':'.join([tests_folder / 'command', tests_folder / 'formats', tests_folder / 'scenarios']),
  },
  'depends': [xputrace, tracer, sim, demo, workloads],
  'timeout': 600,
}
foreach name : ['bottlenecks', 'breakdown', 'clusters', 'counters', 'diff', 'files', 'findings', 'imports', 'large', 'lines', 'merge', 'otf2', 'page', 'pftrace', 'planted', 'ranks', 'released', 'report', 'selection', 'sqlite', 'summaries', 'view']
  test('analysis_' + name, python, args: ['-B', files('test_@0@.py'.format(name))], suite: 'analysis', kwargs: analysis_run)
endforeach
benchmark('analysis', python, args: ['-B', files('benchmark.py')], kwargs: analysis_run)

# Only Clang has libFuzzer. Other compilers still check that the target compiles.
if cc.get_id() == 'clang'
  executable('fuzz', 'fuzz.c', dependencies: analysis_dep, link_args: '-fsanitize=fuzzer', build_by_default: false)
else
  static_library('fuzz', 'fuzz.c', dependencies: analysis_dep)
endif
