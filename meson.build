project(
  'lodestone',
  'c',
  version: '1.1.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
python = find_program('python3')

if host_machine.endian() != 'little'
  error('frames and digests are defined in little-endian memory order')
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DLODESTONE_VERSION="@0@"'.format(meson.project_version()),
  # Animation and births are computed on the host, and must round the same way on every one.
  '-ffp-contract=off',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wformat=2',
    '-Wvla',
    # Parameter structs leave out what is zero.
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

sanitizer_sources = get_option('b_sanitize') == 'none' ? [] : files('tests/support/sanitizers.c')
if get_option('b_sanitize').contains('address') and cc.get_id() == 'gcc'
  sanitizer_sources += files('tests/support/driver_heap.c')
endif

# In a wheel, the program, the library and the modules all lie in the package's folder.
if get_option('python')
  python_installation = import('python').find_installation(pure: false)
  python_folder = python_installation.get_install_dir() / 'lodestone'
endif

subdir('shaders')
subdir('src')
if get_option('fuzz')
  subdir('tests/fuzz')
  subdir_done()
endif

lodestone = executable(
  'lodestone',
  cli_sources,
  dependencies: library_dependency,
  install: true,
  install_dir: get_option('python') ? python_folder : get_option('bindir'),
)

# Each module holds the one use of a library; see src/formats/modules/module.h.
modules = {}
wanted = get_option('modules')
jpeg = dependency('libjpeg', required: wanted)
if jpeg.found()
  modules += {'jpeg.c': [jpeg]}
endif
if add_languages('cpp', native: false, required: wanted)
  cxx = meson.get_compiler('cpp')
  exr = dependency('OpenEXR', version: '>=3', include_type: 'system', required: wanted)
  if exr.found()
    modules += {'exr.cpp': [exr]}
  endif
  vdb = cxx.find_library('openvdb', has_headers: 'openvdb/version.h', required: wanted)
  tbb = dependency('tbb', required: wanted)
  if vdb.found() and tbb.found()
    modules += {'vdb.cpp': [vdb, tbb, dependency('Imath', include_type: 'system', required: false)]}
  endif
endif
foreach source, libraries : modules
  shared_module(
    'lodestone-' + source.split('.')[0],
    'src/formats/modules' / source,
    name_prefix: '',
    dependencies: libraries,
    install: true,
    install_dir: get_option('python') ? python_folder : 'lib/lodestone',
  )
endforeach

subdir(get_option('python') ? 'python' : 'packaging')

if get_option('tests')
  subdir('tests')
endif
