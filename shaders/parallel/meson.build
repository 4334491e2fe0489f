shader_files += files(
  'parallel_compact.comp',
  'parallel_pack.comp',
  'parallel_reduce.comp',
  'parallel_shared.h',
  'parallel_sort.glsl',
  'parallel_sort_group.comp',
  'parallel_sort_serial.comp',
)
