#include "importers/hpctoolkit/xml/columns.h"

#include "base/error.h"
#include "db/formula.h"
#include "importers/hpctoolkit/metrics.h"
#include "importers/hpctoolkit/xml/column-name.h"

#include <string.h>

#define INVISIBLE "4"

typedef struct {
  char *name;
  char *description;
  char *formula; /* as the file gives it */
  gboolean hidden;
  gboolean stored;      /* some column gives its values */
  gboolean has_threads; /* its values for each thread were found */
  HvMetricId id;
} Metric;

typedef struct {
  HvXmlColumn column;
  Metric *metric;
  HvColumnName name; /* without `metric` */
  gboolean raw;
} Column;

typedef struct {
  Metric *metric;
  char flavour;
  guint32 db, column;
} DbColumn;

struct _HvXmlColumns {
  GPtrArray *metrics;
  GHashTable *metrics_by_name;
  GArray *columns;
  HvIdMap ids, orders; /* to an index into `columns` */
  GArray *db_columns;
  GArray *dbs;
  GArray *series;
};

static void
free_metric (gpointer data)
{
  Metric *metric = data;

  g_free (metric->name);
  g_free (metric->description);
  g_free (metric->formula);
  g_free (metric);
}

static void
clear_db (gpointer data)
{
  HvMetricDb *db = data;

  g_free (db->glob);
  g_array_unref (db->metrics);
}

HvXmlColumns *
hv_xml_columns_new (void)
{
  HvXmlColumns *self = g_new0 (HvXmlColumns, 1);

  self->metrics = g_ptr_array_new_with_free_func (free_metric);
  self->metrics_by_name = g_hash_table_new (g_str_hash, g_str_equal);
  self->columns = g_array_new (FALSE, FALSE, sizeof (Column));
  hv_id_map_init (&self->ids);
  hv_id_map_init (&self->orders);
  self->db_columns = g_array_new (FALSE, FALSE, sizeof (DbColumn));
  self->dbs = g_array_new (FALSE, FALSE, sizeof (HvMetricDb));
  g_array_set_clear_func (self->dbs, clear_db);
  self->series = g_array_new (FALSE, FALSE, sizeof (HvSeries));
  return self;
}

void
hv_xml_columns_free (HvXmlColumns *self)
{
  g_hash_table_unref (self->metrics_by_name);
  g_ptr_array_unref (self->metrics);
  g_array_unref (self->columns);
  hv_id_map_clear (&self->ids);
  hv_id_map_clear (&self->orders);
  g_array_unref (self->db_columns);
  g_array_unref (self->dbs);
  g_array_unref (self->series);
  g_free (self);
}

/* Parses the element's name, and gives the metric that it belongs to. */
static Metric *
read_name (HvXmlColumns *self, const HvXmlElement *element, gboolean summary, HvColumnName *name,
           GError **error)
{
  const char *text = hv_xml_require (element, "n", error);
  const char *type = hv_xml_get (element, "t");

  if (text == NULL)
    return NULL;
  *name = hv_column_name_parse (text, summary);
  if (g_strcmp0 (type, "inclusive") == 0)
    name->flavour = 'I';
  else if (g_strcmp0 (type, "exclusive") == 0)
    name->flavour = 'E';

  g_autofree char *key = g_steal_pointer (&name->metric);
  Metric *metric = g_hash_table_lookup (self->metrics_by_name, key);

  if (metric == NULL) {
    metric = g_new0 (Metric, 1);
    metric->name = g_steal_pointer (&key);
    metric->id = HV_NONE;
    g_ptr_array_add (self->metrics, metric);
    g_hash_table_insert (self->metrics_by_name, metric->name, metric);
  }
  return metric;
}

/* "Sum over rank/thread of inclusive 'TEXT'" gives TEXT. */
static char *
dup_description (const char *text)
{
  const char *quote =
      text != NULL && strstr (text, " over rank/thread of ") != NULL ? strchr (text, '\'') : NULL;

  if (quote != NULL && g_str_has_suffix (quote + 1, "'"))
    return g_strndup (quote + 1, strlen (quote) - 2);
  return g_strdup (text);
}

static gboolean
read_metric (HvXmlColumns *self, const HvXmlElement *element, GError **error)
{
  const char *kind = hv_xml_get (element, "v");
  Column column = {.raw = kind == NULL || g_str_equal (kind, "raw")};
  guint64 id;
  gint64 order = -1;

  if (!hv_xml_require_uint (element, "i", G_MAXUINT32, &id, error) ||
      !hv_xml_get_int (element, "o", &order, error))
    return FALSE;
  column.metric = read_name (self, element, !column.raw, &column.name, error);
  if (column.metric == NULL)
    return FALSE;
  /* In any other kind of column, the mean has been formed already. */
  if (column.name.statistic == HV_XML_STATISTIC_FROM_SUM && g_strcmp0 (kind, "derived-incr") != 0)
    column.name.statistic = HV_XML_STATISTIC_OTHER;
  if (column.metric->description == NULL)
    column.metric->description = dup_description (hv_xml_get (element, "md"));
  if (column.name.statistic == HV_XML_STATISTIC_SUM)
    column.metric->hidden = g_strcmp0 (hv_xml_get (element, "show"), INVISIBLE) == 0;

  hv_id_map_add (&self->ids, (guint32) id, self->columns->len);
  if (order >= 0 && order <= G_MAXUINT32)
    hv_id_map_add (&self->orders, (guint32) order, self->columns->len);
  g_array_append_val (self->columns, column);
  return TRUE;
}

static void
read_formula (HvXmlColumns *self, const HvXmlElement *element)
{
  if (self->columns->len == 0 || g_strcmp0 (hv_xml_get (element, "t"), "view") != 0)
    return;

  const Column *column = &g_array_index (self->columns, Column, self->columns->len - 1);
  if (column->name.statistic == HV_XML_STATISTIC_SUM && column->metric->formula == NULL)
    column->metric->formula = g_strdup (hv_xml_get (element, "frm"));
}

static gboolean
read_metric_db (HvXmlColumns *self, const HvXmlElement *element, GError **error)
{
  const char *glob = hv_xml_get (element, "db-glob");
  HvColumnName name;
  guint64 index, n_columns;

  if (!hv_xml_require_uint (element, "db-num-metrics", G_MAXUINT32, &n_columns, error) ||
      !hv_xml_require_uint (element, "db-id", G_MAXUINT32, &index, error))
    return FALSE;
  if (glob == NULL)
    glob = "*.metric-db";
  /* Several measurements in one database each have their own files, and are listed one after the other. */
  if (self->dbs->len == 0 ||
      !g_str_equal (g_array_index (self->dbs, HvMetricDb, self->dbs->len - 1).glob, glob)) {
    HvMetricDb db = {g_strdup (glob), (guint32) n_columns, g_array_new (FALSE, FALSE, sizeof (HvIdPair))};

    g_array_append_val (self->dbs, db);
  }

  DbColumn column = {read_name (self, element, FALSE, &name, error), 0, self->dbs->len - 1, (guint32) index};
  if (column.metric == NULL)
    return FALSE;
  if (index >= g_array_index (self->dbs, HvMetricDb, column.db).n_columns)
    return hv_fail (error, HV_ERROR_CORRUPT, "db-id of <MetricDB> is not below db-num-metrics");
  column.flavour = name.flavour;
  g_array_append_val (self->db_columns, column);
  return TRUE;
}

gboolean
hv_xml_columns_read (HvXmlColumns *self, const HvXmlElement *element, GError **error)
{
  if (g_str_equal (element->name, "Metric"))
    return read_metric (self, element, error);
  if (g_str_equal (element->name, "MetricDB"))
    return read_metric_db (self, element, error);
  if (g_str_equal (element->name, "MetricFormula"))
    read_formula (self, element);
  return TRUE;
}

/* In a formula, $N is the column with id N, @N its total, and #N the column whose `o` is N. */
static gboolean
append_reference (const HvXmlColumns *self, GString *out, char sign, guint64 number)
{
  guint32 index =
      number < HV_NONE ? hv_id_map_get (sign == '#' ? &self->orders : &self->ids, (guint32) number) : HV_NONE;

  if (index == HV_NONE)
    return FALSE;

  const Column *column = &g_array_index (self->columns, Column, index);
  const Metric *metric = column->metric;
  /* A formula that is defined before this one cannot lead back to it. */
  gboolean defined = metric->formula != NULL ? metric->id != HV_NONE : metric->stored;
  g_autofree char *name = hv_formula_quote (metric->name);

  g_string_append_printf (out, sign == '@' ? "total(%s)" : "%s", name);
  return defined && column->name.statistic == HV_XML_STATISTIC_SUM;
}

static char *
translate_formula (const HvXmlColumns *self, const char *text)
{
  g_autoptr (GString) out = g_string_new (NULL);

  while (*text != '\0') {
    char first = *text++;

    if (strchr ("$#@", first) == NULL || !g_ascii_isdigit (*text))
      g_string_append_c (out, first);
    else if (!append_reference (self, out, first, g_ascii_strtoull (text, (char **) &text, 10)))
      return NULL;
  }

  g_autoptr (HvFormula) formula = hv_formula_parse (out->str, NULL);
  guint n = 0;
  const HvOperand *operands = formula != NULL ? hv_formula_get_operands (formula, &n) : NULL;

  /* A bare word, such as hpcviewer's constant pi, would be taken for a metric. */
  for (guint i = 0; i < n; i++) {
    const Metric *metric = g_hash_table_lookup (self->metrics_by_name, operands[i].name);

    if (metric == NULL || (metric->formula != NULL ? metric->id == HV_NONE : !metric->stored))
      return NULL;
  }
  return formula != NULL ? g_strdup (out->str) : NULL;
}

static void
define_metric (const HvXmlColumns *self, Metric *metric, HvWriter *writer)
{
  g_autofree char *formula = metric->formula != NULL ? translate_formula (self, metric->formula) : NULL;

  if (metric->formula != NULL && formula == NULL)
    hv_hpctoolkit_note_lost_formula (writer, metric->name);
  else if (formula != NULL || metric->stored)
    metric->id =
        hv_hpctoolkit_add_metric (writer, metric->name, metric->description, formula, metric->hidden);
  else
    hv_writer_note (writer, HV_SEVERITY_WARNING, "unsupported_metric", 1,
                    "metrics that have statistics but no sum were left out, such as %s", metric->name);
}

static int
compare_series (const Column *a, const Column *b)
{
  const gint64 keys[][2] = {
      {a->metric->id, b->metric->id}, {a->name.rank, b->name.rank}, {a->name.thread, b->name.thread}};

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  return 0;
}

/* By series, and in each the fittest first. */
static int
compare_columns (const void *a, const void *b)
{
  const Column *first = *(const Column *const *) a;
  const Column *second = *(const Column *const *) b;
  int order = compare_series (first, second);

  return order != 0 ? order : (int) second->name.statistic - (int) first->name.statistic;
}

static HvColumnUse
get_natural_use (const Column *column)
{
  if (column->name.flavour == 0 && column->raw)
    return HV_COLUMN_OWN;
  return column->name.flavour == 'E' ? HV_COLUMN_EXCLUSIVE : HV_COLUMN_INCLUSIVE;
}

/* A series takes own costs, or else one inclusive and one exclusive column. Raw columns of one name all
 * count: they are those of processes that were forked, and so have the same rank. */
static void
add_series (HvXmlColumns *self, Column *const *columns, guint n)
{
  HvSeries series = {columns[0]->metric->id, columns[0]->name.rank, columns[0]->name.thread,
                     HV_ALL_LOCATIONS};
  gboolean taken[HV_COLUMN_EXCLUSIVE + 1] = {FALSE};

  for (guint i = 0; i < n; i++)
    taken[HV_COLUMN_OWN] |= get_natural_use (columns[i]) == HV_COLUMN_OWN;
  for (guint i = 0; i < n; i++) {
    HvColumnUse use = get_natural_use (columns[i]);

    if (use == HV_COLUMN_OWN || (!taken[HV_COLUMN_OWN] && !taken[use])) {
      columns[i]->column = (HvXmlColumn){use, self->series->len};
      taken[use] = TRUE;
    }
  }
  series.has_inclusive = taken[HV_COLUMN_INCLUSIVE];
  columns[0]->metric->has_threads |= series.rank >= 0;
  g_array_append_val (self->series, series);
}

static gboolean
takes_values (const Metric *metric)
{
  return metric->formula == NULL && metric->id != HV_NONE;
}

static void
choose_columns (HvXmlColumns *self)
{
  g_autoptr (GPtrArray) sorted = g_ptr_array_new ();

  for (guint i = 0; i < self->columns->len; i++) {
    Column *column = &g_array_index (self->columns, Column, i);

    if (takes_values (column->metric) && column->name.statistic != HV_XML_STATISTIC_OTHER)
      g_ptr_array_add (sorted, column);
  }
  g_ptr_array_sort (sorted, compare_columns);

  Column **columns = (Column **) sorted->pdata;
  for (guint first = 0, end = 0; first < sorted->len; first = end) {
    while (end < sorted->len && compare_series (columns[first], columns[end]) == 0)
      end++;
    add_series (self, columns + first, end - first);
  }
}

static void
choose_db_columns (HvXmlColumns *self, gboolean inclusive)
{
  for (guint i = 0; i < self->db_columns->len; i++) {
    const DbColumn *column = &g_array_index (self->db_columns, DbColumn, i);
    HvIdPair pair = {column->column, column->metric->id};

    if ((column->flavour == 'I') == inclusive && takes_values (column->metric) &&
        !column->metric->has_threads) {
      g_array_append_val (g_array_index (self->dbs, HvMetricDb, column->db).metrics, pair);
      column->metric->has_threads = TRUE;
    }
  }
}

gboolean
hv_xml_columns_define (HvXmlColumns *self, HvWriter *writer, GError **error)
{
  guint32 repeated;

  hv_id_map_seal (&self->orders, &repeated);
  if (!hv_id_map_seal (&self->ids, &repeated))
    return hv_fail (error, HV_ERROR_CORRUPT, "two metrics have the id %u", repeated);
  for (guint i = 0; i < self->columns->len; i++) {
    const Column *column = &g_array_index (self->columns, Column, i);

    column->metric->stored |= column->name.statistic != HV_XML_STATISTIC_OTHER;
  }
  for (guint i = 0; i < self->db_columns->len; i++)
    g_array_index (self->db_columns, DbColumn, i).metric->stored = TRUE;
  for (guint i = 0; i < self->metrics->len; i++)
    define_metric (self, self->metrics->pdata[i], writer);

  choose_columns (self);
  choose_db_columns (self, FALSE);
  choose_db_columns (self, TRUE);
  return TRUE;
}

const HvXmlColumn *
hv_xml_columns_find (const HvXmlColumns *self, guint32 id)
{
  guint32 index = hv_id_map_get (&self->ids, id);

  return index != HV_NONE ? &g_array_index (self->columns, Column, index).column : NULL;
}

GArray *
hv_xml_columns_get_series (HvXmlColumns *self)
{
  return self->series;
}

const GArray *
hv_xml_columns_get_metric_dbs (const HvXmlColumns *self)
{
  return self->dbs;
}
