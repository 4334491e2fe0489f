shader_files += files(
  'prop.glsl',
  'prop_layout.h',
  'prop_search.glsl',
  'voxel_layout.h',
  'voxels.glsl',
)
