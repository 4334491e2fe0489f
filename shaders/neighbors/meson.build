shader_files += files(
  'cells.glsl',
  'contacts.glsl',
  'grid.comp',
  'grid_layout.h',
  'lists.glsl',
  'search.glsl',
)
