library_sources += files(
  'copy.c',
  'diagnostics.c',
  'fingerprint.c',
  'frame.c',
  'list.c',
  'narrowing.c',
  'pattern.c',
  'sample_log.c',
  'share.c',
  'tolerance.c',
  'views.c',
  'width.c',
)
