executable(
  'bench_writers',
  'bench_writers.c',
  dependencies: library_dependency,
  build_by_default: false,
)
executable('print_clip', 'print_clip.c', dependencies: library_dependency)
