# Shared with the shaders: shaders/ holds the headers that both languages read.
includes = include_directories('.', '..')

library_sources = []
library_dependencies = [dependency('threads'), cc.find_library('m', required: false)]
library_arguments = []

# A module includes only those before it.
subdir('base')
subdir('json')
subdir('spirv')
subdir('frame')
subdir('formats')
subdir('scene')
subdir('bake')
subdir('dialect')
subdir('compare')
# The fuzzers read files, and need none of the rest.
if not get_option('fuzz')
  subdir('gpu')
  subdir('parallel')
  subdir('program')
  subdir('preview')
  subdir('sim')
  subdir('job')
endif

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

if not get_option('fuzz')
  subdir('cli')
  subdir('library')
endif
