library_sources += files(
  'comparison.c',
  'comparison_json.c',
  'comparison_text.c',
  'diff.c',
  'difference.c',
  'digests.c',
  'encoding.c',
  'sequence.c',
  'windows.c',
  'golden.c',
  'pairing.c',
)
