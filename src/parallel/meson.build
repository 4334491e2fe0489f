library_sources += files(
  'compact.c',
  'pack.c',
  'parallel.c',
  'reduce.c',
  'sort.c',
)
