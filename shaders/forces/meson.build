shader_files += files(
  'advect.glsl',
  'curve.glsl',
  'drag.glsl',
  'flock.glsl',
  'goal.glsl',
  'own_drag.glsl',
  'turbulence.glsl',
  'vortex.glsl',
)
