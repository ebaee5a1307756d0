foreach name : ['test_mpi.Mpich', 'test_mpi.OpenMpi', 'test_mpi_symbols', 'test_late_rank']
  test(name, python, args: unittest + name, env: python_env, depends: [tracer, xputrace, sim], suite: 'mpi', timeout: 300)
endforeach

benchmark('mpi', python, args: ['-B', files('benchmark.py')], env: python_env, depends: tracer, timeout: 600, verbose: true)
