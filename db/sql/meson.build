db_sources += files(
  'location-profile.c',
  'metric-scan.c',
  'profile-tables.c',
  'query.c',
  'table.c',
  'tables.c',
  'views.c',
)
