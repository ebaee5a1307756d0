collector_sources += files('devices.c', 'enqueue.c', 'events.c', 'kernels.c', 'queues.c', 'releases.c', 'start.c')
