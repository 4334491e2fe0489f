library_sources += files(
  'batch.c',
  'buffer.c',
  'choice.c',
  'commands.c',
  'describe.c',
  'device.c',
  'grant.c',
  'instance.c',
  'loader.c',
  'naming.c',
  'nvml.c',
  'pipeline.c',
  'reader.c',
  'select.c',
  'stream.c',
  'volk.c',
)

# volk loads libvulkan at run time, so that a machine without it gets a message, not a link error.
cc.has_header('volk.h', required: true)
library_dependencies += dependency('dl')
