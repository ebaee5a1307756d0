common_sources += files(
  'binary.c',
  'bottleneck_groups.c',
  'catalog.c',
  'choice.c',
  'claim.c',
  'custom_group.c',
  'engines.c',
  'gpu.c',
  'group_file.c',
  'nearest.c',
  'programmable.c',
  'refusal.c',
  'request.c',
  'sensor_names.c',
  'sensors.c',
  'total.c',
  'trouble.c',
  'zet.c',
)

# These are opened at run time, so only their headers are needed.
metrics_headers = [
  jansson.partial_dependency(compile_args: true),
  dependency('libdw').partial_dependency(compile_args: true),
  dependency('libelf').partial_dependency(compile_args: true),
]
