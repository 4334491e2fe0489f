library_sources += files(
  'compact.c',
  'pack.c',
  'parallel.c',
  'reduce.c',
  'scan.c',
  'sort.c',
)
