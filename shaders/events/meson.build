shader_files += files(
  'contact_log.glsl',
  'event_layout.h',
  'events.glsl',
  'newborn_of_event.glsl',
)
