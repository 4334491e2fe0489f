# Shared with the shaders: shaders/ holds the headers that both languages read.
includes = include_directories('.', '..')

library_sources = []
library_dependencies = [dependency('threads'), cc.find_library('m', required: false)]
library_arguments = []

# In tier order: a module includes only those in lower tiers.
subdir('base')
subdir('json')
subdir('spirv')
subdir('gpu')
subdir('frame')
subdir('formats')
subdir('parallel')
subdir('scene')
subdir('bake')
subdir('dialect')
subdir('compare')
subdir('program')
subdir('preview')
subdir('sim')
subdir('job')

library = static_library(
  'lodestone',
  library_sources,
  c_args: library_arguments,
  include_directories: includes,
  dependencies: library_dependencies,
)
library_dependency = declare_dependency(
  link_with: library,
  sources: sanitizer_sources,
  include_directories: includes,
  dependencies: library_dependencies,
)

subdir('cli')
subdir('library')
