library_sources += files(
  'check.c',
  'check_guard.c',
  'check_simulate.c',
  'corrections.c',
  'device.c',
  'farm.c',
  'farm_guard.c',
  'farm_openjd.c',
  'farm_slurm.c',
  'files.c',
  'junit.c',
  'reads.c',
  'recover.c',
  'replay.c',
  'run.c',
  'run_bake.c',
  'run_guard.c',
  'run_plan.c',
  'run_wedges.c',
  'template.c',
  'walk.c',
)

library_sources += custom_target(
  output: 'embedded_configs.c',
  depfile: 'embedded_configs.c.d',
  command: [embed, 'EMBEDDED_CONFIGS', '@OUTPUT@', meson.project_source_root() / 'configs'],
)
