executable(
  'bench_writers',
  'bench_writers.c',
  dependencies: library_dependency,
  build_by_default: false,
)
executable('print_clip', 'print_clip.c', dependencies: library_dependency)
if 'vdb.cpp' in modules and get_option('b_sanitize') == 'none'
  executable(
    'vdb_tool',
    'vdb_tool.cpp',
    dependencies: modules['vdb.cpp'],
    override_options: ['optimization=0', 'debug=false'],
  )
endif
