library_sources += files(
  'absolute.c',
  'cgroup.c',
  'claim.c',
  'clock.c',
  'conventions.c',
  'directory.c',
  'draft.c',
  'embedded.c',
  'error.c',
  'file.c',
  'gzip.c',
  'hash.c',
  'link.c',
  'memory.c',
  'module.c',
  'patchwork.c',
  'path.c',
  'pool.c',
  'process.c',
  'readset.c',
  'report.c',
  'shell.c',
  'spool.c',
  'stop.c',
  'suggest.c',
  'text.c',
  'trig.c',
  'tuning.c',
  'unicode.c',
  'xml.c',
)

xxhash = dependency('libxxhash')
library_dependencies += [xxhash, dependency('dl'), dependency('zlib')]
if cc.has_function(
  'XXH3_64bits_update_dispatch',
  prefix: '#include <xxh_x86dispatch.h>',
  dependencies: xxhash,
)
  library_arguments += '-DHAVE_XXHASH_DISPATCH'
endif
