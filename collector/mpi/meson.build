collector_sources += files('abi.c', 'communicators.c', 'describe.c', 'requests.c', 'volume.c')
