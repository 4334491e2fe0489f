shader_files += files(
  'prop.glsl',
  'prop_layout.h',
  'prop_search.glsl',
)
