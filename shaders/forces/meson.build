shader_files += files(
  'drag.glsl',
  'own_drag.glsl',
  'turbulence.glsl',
  'vortex.glsl',
)
