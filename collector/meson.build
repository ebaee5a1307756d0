collector_sources = []
subdir('core')
subdir('level_zero')
subdir('opencl')
subdir('mpi')

collector_lib = static_library('collector', collector_sources, dependencies: writer_dep, c_args: whole_program_args, pic: true)
collector_dep = declare_dependency(link_with: collector_lib, dependencies: tally_dep)
