# Turns NAME.spvasm into NAME.spv.inc, for a C file of the same target to include.
spirv = generator(
  python,
  arguments: [
    meson.project_source_root() / 'scripts/generator/assemble_spirv.py',
    find_program('spirv-as').full_path(),
    '@INPUT@',
    '@OUTPUT@',
  ],
  output: '@BASENAME@.spv.inc',
)
demo_kernel_sources = [files('kernels.c'), spirv.process('kernels.spvasm')]
demo_sources = [files('demo.c'), demo_kernel_sources]
