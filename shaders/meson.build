shader_files = files('shared.h')
subdir('births')
subdir('colliders')
subdir('events')
subdir('exact')
subdir('forces')
subdir('gravity')
subdir('neighbors')
subdir('parallel')
subdir('props')
subdir('step')
subdir('touchdesigner')

embed = [python, meson.project_source_root() / 'scripts' / 'embed.py']
embedded_shaders = custom_target(
  input: shader_files,
  output: 'embedded_shaders.c',
  command: [embed, 'EMBEDDED_SHADERS', '@OUTPUT@', '@INPUT@'],
)
