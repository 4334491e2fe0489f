shader_files += files(
  'curve.glsl',
  'drag.glsl',
  'flock.glsl',
  'goal.glsl',
  'own_drag.glsl',
  'turbulence.glsl',
  'vortex.glsl',
)
