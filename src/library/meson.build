public_sources = files('call.c', 'frames.c', 'scenes.c', 'simulations.c')
public_includes = include_directories('../../include')

wanted = get_option('library') and get_option('b_sanitize') == 'none'

# Only the functions of lodestone.h are seen from outside, so that a program can have a volk or a
# shader compiler of its own. It stays loaded, since that compiler is never released.
shared = shared_library(
  'lodestone',
  public_sources,
  include_directories: public_includes,
  dependencies: library_dependency,
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'lodestone.map', '-Wl,-z,nodelete'],
  link_depends: 'lodestone.map',
  kwargs: get_option('python') ? {'install_dir': python_folder} : {'soversion': 1},
  build_by_default: wanted,
  install: wanted,
)

if wanted and not get_option('python')
  install_headers('../../include/lodestone.h')
  import('pkgconfig').generate(
    shared,
    description: 'Particle simulation with the same bits on every device',
  )
endif

# With the engine itself, so that the sanitizers see both.
if get_option('tests')
  executable(
    'heights',
    '../../docs/examples/heights.c',
    objects: shared.extract_objects(public_sources),
    include_directories: public_includes,
    dependencies: library_dependency,
  )
endif
