/* The options that `report` and `export` share: which tree, which metrics, how deep and in what order. */
#pragma once

#include "cli/options.h"
#include "exporters/view.h"

/* The values of --sort. */
typedef enum {
  HV_SORT_OPTION_INCLUSIVE,
  HV_SORT_OPTION_EXCLUSIVE,
  HV_SORT_OPTION_NAME,
  HV_SORT_OPTION_NONE,
  HV_SORT_OPTION_MIN, /* from here as in HvStatistic */
  HV_SORT_OPTION_UNSET = HV_SORT_OPTION_MIN + HV_STATISTIC_IMBALANCE,
} HvSortOption;

typedef struct {
  HvTreeView view;
  GStrv metric_names;
  guint depth;    /* G_MAXUINT: all */
  guint group_by; /* the flat view's flattening */
  gboolean statistics;
  HvSortOption sort;

  /* After hv_view_options_resolve(): */
  GArray *metrics; /* HvMetricId */
  GArray *columns;
  HvFlavour flavour; /* the one that the view is about */
  HvViewSpec spec;
} HvViewOptions;

typedef enum {
  HV_DEFAULTS_OF_REPORT, /* the default metric and the derived ones, sorted by cost */
  HV_DEFAULTS_OF_EXPORT, /* all metrics, in the order of the run */
} HvViewDefaults;

#define HV_TREE_VIEWS "top-down|bottom-up|flat"

/* Adds its options to the parser. `views` starts with HV_TREE_VIEWS. */
HvViewOptions *hv_view_options_new (HvParser *parser, const char *views);
void hv_view_options_free (HvViewOptions *self);

/* Whether any but --metric was given. */
gboolean hv_view_options_shape_rows (const HvViewOptions *self);
gboolean hv_view_options_resolve (HvViewOptions *self, HvProfile *profile, HvViewDefaults defaults,
                                  GError **error);
/* The same for a caller that has put the metrics into `metrics` itself. */
void hv_view_options_settle (HvViewOptions *self, HvMetricId sorted_by, HvViewDefaults defaults);
/* Says on stderr which of the metrics are not resolved in the profile's range. */
void hv_view_options_warn_of_blanks (const HvViewOptions *self, HvProfile *profile);

/* A table's heading: the title, the profile's locations and range, and an empty line. */
void hv_print_scope_heading (HvOutput *output, const char *title, HvProfile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvViewOptions, hv_view_options_free)
