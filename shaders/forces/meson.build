shader_files += files(
  'drag.glsl',
  'flock.glsl',
  'own_drag.glsl',
  'turbulence.glsl',
  'vortex.glsl',
)
