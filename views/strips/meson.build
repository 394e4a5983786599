chart_sources += files(
  'counter-map-strip.c',
  'counter-strip.c',
  'counters.c',
  'process-strip.c',
  'strips.c',
  'summary-strip.c',
)
