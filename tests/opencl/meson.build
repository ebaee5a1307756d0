# Its tests need Intel's driver, so scripts/test-real-driver runs them.
executable('client', 'client.c', include_directories: root_inc, dependencies: dependency('OpenCL'))
