chart_sources += files(
  'function-listing.c',
  'listing-chart.c',
  'listing.c',
  'listings.c',
  'process-listing.c',
  'stack-listing.c',
)
view_sources += files('listing-panel.c')
