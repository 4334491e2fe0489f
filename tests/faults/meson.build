wrapped = '''
  calloc realloc pthread_create
  open64 close read pread64 write writev fsync fdatasync fstat64 stat64 statvfs64
  mkdir rename link remove unlink opendir readdir64
  volkInitialize loader_load_instance volkLoadDeviceTable gpu_buffer_create
'''.split()

wrap_arguments = []
foreach name : wrapped
  wrap_arguments += '-Wl,--wrap=' + name
endforeach

executable(
  'lodestone-faults',
  'fault.c',
  'system.c',
  'vulkan.c',
  objects: lodestone.extract_objects(cli_sources),
  link_args: wrap_arguments,
  dependencies: library_dependency,
)

executable('mistake', 'mistake.c', dependencies: library_dependency)
