subdir('unit')
subdir('command')
subdir('sim')
subdir('scenarios')
