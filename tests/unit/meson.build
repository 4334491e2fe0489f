# Each name is a program, test_NAME.c.
unit_tests = [
  'bake',
  'barriers',
  'base',
  'cgroup',
  'choice',
  'frame',
  'dialect',
  'edits',
  'golden',
  'formats',
  'point_files',
  'gpu',
  'json',
  'parallel',
  'pace',
  'payloads',
  'pulls',
  'scene',
  'scene_fingerprint',
  'scene_mistakes',
  'schedule',
  'spirv',
  'submissions',
  'summary',
  'width',
]

# Functions of the library that a test replaces with its own.
wrapped = {
  'cgroup': ['cgroup_memory_limit'],
  'submissions': ['engine_compile', 'gpu_busy_seconds', 'gpu_dispatch', 'gpu_finish', 'gpu_info'],
}

foreach name : unit_tests
  link_args = []
  foreach function : wrapped.get(name, [])
    link_args += '-Wl,--wrap=' + function
  endforeach
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    dependencies: [library_dependency, cmocka],
    link_args: link_args,
  )
  test(name, program, timeout: 300)
endforeach
