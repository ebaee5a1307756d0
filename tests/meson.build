# `args: unittest + 'test_NAME'` runs that Python module, from whichever of these folders has it.
unittest = ['-B', '-m', 'unittest']
python_path = []
foreach folder : ['api', 'command', 'docs', 'formats', 'install', 'layout', 'mpi', 'scenarios']
  python_path += meson.current_source_dir() / folder
endforeach
python_env = {'XT_BUILD_DIR': meson.project_build_root(), 'PYTHONPATH': ':'.join(python_path)}

subdir('unit')
subdir('command')
subdir('sim')
subdir('scenarios')
subdir('api')
subdir('benchmarks')
subdir('formats')
subdir('install')
subdir('metrics')
subdir('mpi')
subdir('opencl')
subdir('analysis')
subdir('docs')
subdir('layout')
