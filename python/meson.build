python_installation.install_sources(
  'lodestone/__init__.py',
  'lodestone/_library.py',
  'lodestone/bake.py',
  'lodestone/devices.py',
  'lodestone/errors.py',
  'lodestone/frame.py',
  'lodestone/py.typed',
  'lodestone/simulation.py',
  subdir: 'lodestone',
)
python_installation.install_sources('_lodestone_command.py')
