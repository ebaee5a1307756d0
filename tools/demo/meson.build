demo_kernel_sources = files('kernels.c')
demo_sources = files('demo.c') + demo_kernel_sources
