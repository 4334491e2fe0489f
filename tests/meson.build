cmocka = dependency('cmocka')

subdir('unit')
subdir('faults')
subdir('exact')
subdir('formats')
subdir('parallel')
subdir('fuzz')

shared_library('nvidia-ml', 'support/nvml.c', soversion: 1)
shared_module('localhost', 'support/localhost.c', c_args: '-U_FORTIFY_SOURCE')
