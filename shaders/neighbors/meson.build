shader_files += files(
  'cells.glsl',
  'contacts.glsl',
  'grain_push.glsl',
  'grid.comp',
  'grid_layout.h',
  'lists.glsl',
  'search.glsl',
)
