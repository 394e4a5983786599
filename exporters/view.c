#include "exporters/view.h"

#define PATH_SEPARATOR " > "

static const char *const fixed_names[] = {"id",   "parent_id", "depth", "path",  "kind",
                                          "name", "file",      "line",  "module"};
#define N_FIXED G_N_ELEMENTS (fixed_names)

struct _HvViewWriter {
  HvDb *db;
  HvTreeView view;
  char *root_name; /* as SQL has it, rather than as a display words it */
  HvRecords *records;
  HvValue *values;
  GString *path;
  GArray *path_ends; /* by depth */
};

HvOutline *
hv_view_spec_make_outline (const HvViewSpec *self, HvProfile *profile, GCancellable *cancellable,
                           GError **error)
{
  g_autoptr (HvOutline) outline = hv_outline_new (profile, self->view);
  gboolean by_column = self->order == HV_ORDER_BY_COLUMN;

  if (self->view == HV_VIEW_FLAT &&
      !hv_outline_set_flattening (outline, self->flattening, cancellable, error))
    return NULL;
  if (self->order != HV_ORDER_OF_RUN && !hv_outline_sort (outline, by_column ? &self->sort_column : NULL,
                                                          by_column != self->reversed, cancellable, error))
    return NULL;
  return g_steal_pointer (&outline);
}

GArray *
hv_columns_new (const HvMetricId *metrics, guint n_metrics, gboolean with_statistics)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (HvColumn));
  HvStatistic last = with_statistics ? HV_STATISTIC_IMBALANCE : HV_STATISTIC_TOTAL;

  for (guint i = 0; i < n_metrics; i++)
    for (HvFlavour flavour = HV_INCLUSIVE; flavour <= HV_EXCLUSIVE; flavour++)
      for (HvStatistic statistic = HV_STATISTIC_TOTAL; statistic <= last; statistic++)
        g_array_append_vals (columns, &(HvColumn){{metrics[i], flavour}, statistic}, 1);
  return columns;
}

const char *
hv_statistic_name (HvStatistic statistic)
{
  static const char *const names[] = {"", "min", "mean", "max", "stddev", "imbalance"};

  return names[statistic];
}

static char *
dup_column_name (HvDb *db, const HvColumn *column)
{
  return g_strdup_printf (
      "%s (%s%s%s%s)", hv_db_get_metrics (db, NULL)[column->measure.metric].name,
      column->measure.own ? "own " : "", column->measure.flavour == HV_INCLUSIVE ? "inclusive" : "exclusive",
      column->statistic != HV_STATISTIC_TOTAL ? " " : "", hv_statistic_name (column->statistic));
}

HvViewWriter *
hv_view_writer_new (HvDb *db, const HvViewSpec *spec, HvRecordFormat format, HvOutput *output)
{
  HvViewWriter *self = g_new (HvViewWriter, 1);
  guint n = N_FIXED + spec->n_columns;
  g_auto (GStrv) names = g_new0 (char *, n + 1);

  for (guint i = 0; i < n; i++)
    names[i] = i < N_FIXED ? g_strdup (fixed_names[i]) : dup_column_name (db, &spec->columns[i - N_FIXED]);
  *self = (HvViewWriter){
      .db = db,
      .view = spec->view,
      .root_name = hv_db_dup_context_name (db, hv_db_get_tree (db), HV_ROOT),
      .records = hv_records_new (output, format, (const char *const *) names, n),
      .values = g_new (HvValue, n),
      .path = g_string_new (NULL),
      .path_ends = g_array_new (FALSE, TRUE, sizeof (gsize)),
  };
  return self;
}

void
hv_view_writer_free (HvViewWriter *self)
{
  hv_records_free (self->records);
  g_free (self->root_name);
  g_free (self->values);
  g_string_free (self->path, TRUE);
  g_array_unref (self->path_ends);
  g_free (self);
}

/* The top row is in every path, so it is in none. */
static const char *
step_to (HvViewWriter *self, const HvRow *row)
{
  if (row->depth == 0)
    return NULL;
  g_array_set_size (self->path_ends, row->depth + 1);
  g_string_truncate (self->path, g_array_index (self->path_ends, gsize, row->depth - 1));
  g_string_append (self->path, row->depth > 1 ? PATH_SEPARATOR : "");
  g_string_append (self->path, row->name);
  if (*row->label != '\0')
    g_string_append_printf (self->path, " [%s]", row->label);
  g_array_index (self->path_ends, gsize, row->depth) = self->path->len;
  return self->path->str;
}

static void
describe_row (HvViewWriter *self, const HvRow *row)
{
  /* A caller has a row for each place where it calls from. */
  gboolean at_call = self->view == HV_VIEW_BOTTOM_UP && row->call_line != 0;
  guint32 line = at_call ? row->call_line : row->line;
  const HvValue values[N_FIXED] = {
      hv_value_id (row->id),
      hv_value_id (row->parent),
      hv_value_id (row->depth),
      hv_value_text (step_to (self, row)),
      hv_value_text (hv_row_kind_name (row->kind)),
      hv_value_text (row->kind == HV_ROW_ROOT ? self->root_name : row->name),
      hv_value_text (
          hv_db_get_string (self->db, at_call && row->call_file != 0 ? row->call_file : row->file)),
      hv_value_id (line != 0 ? line : HV_NONE),
      hv_value_text (hv_db_get_string (self->db, row->module)),
  };

  memcpy (self->values, values, sizeof values);
}

gboolean
hv_view_writer_add_page (const HvPage *page, gpointer writer, GError **error)
{
  HvViewWriter *self = writer;

  for (gsize row = 0; row < page->n_rows; row++) {
    describe_row (self, &page->rows[row]);
    for (guint i = 0; i < page->n_columns; i++)
      self->values[N_FIXED + i] = hv_value_real (page->values[row * page->n_columns + i]);
    if (!hv_records_add (self->records, self->values, error))
      return FALSE;
  }
  return TRUE;
}

void
hv_view_writer_end (HvViewWriter *self)
{
  hv_records_end (self->records);
}

gboolean
hv_export_view (HvProfile *profile, const HvViewSpec *spec, HvRecordFormat format, HvOutput *output,
                GCancellable *cancellable, GError **error)
{
  g_autoptr (HvOutline) outline = hv_view_spec_make_outline (spec, profile, cancellable, error);
  g_autoptr (HvViewWriter) writer = hv_view_writer_new (hv_profile_get_db (profile), spec, format, output);

  if (outline == NULL ||
      !hv_outline_walk (outline, spec->n_levels > 0 ? spec->n_levels - 1 : G_MAXUINT, spec->columns,
                        spec->n_columns, hv_view_writer_add_page, writer, cancellable, error))
    return FALSE;
  hv_view_writer_end (writer);
  return TRUE;
}
