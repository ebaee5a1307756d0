subdir('unit')
subdir('command')
subdir('sim')
