/* What the two displays share. An entry is a row of the table: a summary, or a bin of threads. */
#pragma once

#include "db/statistics/parties.h"
#include "views/chart/axis.h"
#include "views/chart/heat-scale.h"
#include "views/threads/thread-chart.h"

#define HV_THREAD_HEADING_HEIGHT 32
#define HV_THREAD_ROW_HEIGHT 20
/* Between the summaries and the threads. */
#define HV_THREAD_GAP 10
/* Rows that are laid out beyond the body, for the keyboard. */
#define HV_THREAD_SPARE_ROWS 2

typedef struct {
  HvChart chart;
  HvProfile *profile;
  HvDb *db;
  HvThreadOptions options;
  HvThreadQuestion question;
  HvThreadTable *table;
  HvParties *parties;
  gboolean by_rank;    /* each rank has one thread, so its number is name enough */
  guint32 first_entry; /* one thread needs no summaries */
  guint32 n_entries;
  HvRect plot; /* the body without the names */

  HvAxis axis;           /* of the bars */
  HvHeatScale scales[2]; /* of the map, by measure */
} HvThreadChart;

/* An item is a function on an entry. Either may be HV_NONE, for the name of the other. */
typedef struct {
  guint32 entry;
  guint32 column;
} HvThreadCell;

void hv_thread_chart_add_cell (HvThreadChart *self, HvRect rect, HvThreadCell cell);
HvThreadCell hv_thread_chart_get_cell (const HvChart *chart, guint item);

static inline double
hv_thread_chart_get_value (const HvThreadChart *self, guint measure, HvThreadCell cell)
{
  return self->table->values[measure][(gsize) cell.entry * self->table->n_functions + cell.column];
}

/* Of the values above 0. */
double hv_thread_chart_sum_entry (const HvThreadChart *self, guint32 entry);
const HvMetric *hv_thread_chart_get_metric (const HvThreadChart *self, guint measure);
/* "Mean", "3.1" or "0.0–3.1". */
char *hv_thread_chart_dup_entry_name (const HvThreadChart *self, guint32 entry);
char *hv_thread_chart_dup_short_name (const HvThreadChart *self, guint32 column);
HvColor hv_thread_chart_get_color (const HvThreadChart *self, const HvTheme *theme, guint32 column);
gboolean hv_thread_chart_is_selected (const HvThreadChart *self, guint32 column);
gboolean hv_thread_chart_is_in_reach (const HvThreadChart *self, double y);
void hv_thread_chart_draw_heading (const HvThreadChart *self, HvCanvas *canvas);

/* bars.c and map.c */
void hv_thread_bars_lay_out (HvThreadChart *self);
void hv_thread_bars_draw (const HvChart *chart, HvCanvas *canvas);
guint32 hv_thread_map_count_bins (const HvThreadOptions *options, HvViewport viewport);
void hv_thread_map_lay_out (HvThreadChart *self);
void hv_thread_map_draw (const HvChart *chart, HvCanvas *canvas);
