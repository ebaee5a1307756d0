/* Connects OpenCL to the core. */
#pragma once

/* Before each function's first call, once the loader is there. */
void xt_opencl_start(void);
