#include "base/units.h"
#include "cli/commands.h"
#include "cli/guides.h"
#include "cli/input.h"
#include "cli/run-facts.h"
#include "cli/terminal.h"
#include "cli/text-table.h"

static gboolean
print_facts (const GArray *facts, HvOutput *output, GError **error)
{
  g_autoptr (HvTextTable) table = hv_text_table_new (output);

  hv_text_table_add_column (table, "", HV_CELL_TEXT);
  hv_text_table_add_column (table, "", HV_CELL_TEXT);
  for (guint i = 0; i < facts->len; i++) {
    const HvRunFact *fact = &g_array_index (facts, HvRunFact, i);

    if (fact->value.type == HV_VALUE_NULL ||
        (fact->value.type == HV_VALUE_INTEGER && fact->value.integer == 0))
      continue;
    hv_text_table_add_cell (table, fact->title);
    if (fact->value.type == HV_VALUE_REAL)
      hv_text_table_add_cell (table, hv_format_value (fact->value.real, "s").text);
    else if (fact->value.type == HV_VALUE_INTEGER)
      hv_text_table_add_cell (table, hv_format_exact ((double) fact->value.integer).text);
    else
      hv_text_table_add_cell (table, fact->value.text);
  }
  return hv_text_table_end (table, error);
}

/* The metrics worth showing in the order of their tree, with their depths. A metric whose parent is not shown
 * goes to the top. */
static void
arrange_metrics (const HvMetric *metrics, guint32 n, GArray *order, GArray *depths)
{
  g_autofree guint32 *size = g_new0 (guint32, n);
  g_autofree guint32 *next_free = g_new0 (guint32, n);
  g_autofree guint32 *depth = g_new0 (guint32, n);
  guint32 n_placed = 0;

  for (HvMetricId id = n; id-- > 0;) {
    size[id] += !metrics[id].hidden && (size[id] > 0 || !metrics[id].empty);
    if (metrics[id].parent != HV_NONE && !metrics[id].hidden && !metrics[metrics[id].parent].hidden)
      size[metrics[id].parent] += size[id];
  }
  g_array_set_size (order, n);
  g_array_set_size (depths, n);
  for (HvMetricId id = 0; id < n; id++) {
    HvMetricId parent = metrics[id].parent;
    gboolean nested = parent != HV_NONE && !metrics[parent].hidden;
    guint32 *place = nested ? &next_free[parent] : &n_placed;

    if (size[id] == 0)
      continue;
    depth[id] = nested ? depth[parent] + 1 : 0;
    g_array_index (order, HvMetricId, *place) = id;
    g_array_index (depths, guint32, *place) = depth[id];
    next_free[id] = *place + 1;
    *place += size[id];
  }
  g_array_set_size (order, n_placed);
  g_array_set_size (depths, n_placed);
}

static void
add_metric_row (HvTextTable *table, HvGuides *guides, const HvMetric *metric, const HvMetric *top)
{
  g_autoptr (GString) name = g_string_new (NULL);
  gboolean has_share = metric != top && metric->aggregation == HV_AGGREGATE_SUM && top->total != 0;

  hv_guides_append_next (guides, name);
  hv_text_table_add_cell (table, g_string_append (name, metric->name)->str);
  hv_text_table_add_cell (table, hv_format_value (metric->total, metric->unit).text);
  hv_text_table_add_cell (table, has_share ? hv_format_percent (metric->total / top->total).text : "");
  hv_text_table_add_cell (table, has_share ? hv_format_bar (metric->total / top->total).text : "");
  hv_text_table_add_cell (table, *metric->description != '\0' || g_str_equal (metric->title, metric->name)
                                     ? metric->description
                                     : metric->title);
}

static gboolean
print_metrics (HvDb *db, HvOutput *output, GError **error)
{
  g_autoptr (HvTextTable) table = hv_text_table_new (output);
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (HvMetricId));
  g_autoptr (GArray) depths = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (db, &n);
  const HvMetric *top = NULL;

  arrange_metrics (metrics, n, order, depths);
  g_autoptr (HvGuides) guides = hv_guides_new ((const guint32 *) depths->data, depths->len, G_MAXUINT);

  hv_text_table_add_column (table, "metric", HV_CELL_TEXT);
  hv_text_table_add_column (table, "total", HV_CELL_NUMBER);
  hv_text_table_add_column (table, NULL, HV_CELL_SHARE);
  hv_text_table_add_column (table, NULL, HV_CELL_BAR);
  hv_text_table_add_column (table, "description", HV_CELL_REMARK);
  for (guint i = 0; i < order->len; i++) {
    const HvMetric *metric = &metrics[g_array_index (order, HvMetricId, i)];

    top = g_array_index (depths, guint32, i) == 0 ? metric : top;
    add_metric_row (table, guides, metric, top);
  }
  if (!hv_text_table_end (table, error))
    return FALSE;

  if (order->len < n) {
    g_autofree char *text = g_strdup_printf (
        "Empty and helper metrics are left out (%u); --format csv lists all.", n - order->len);

    hv_append_paragraph (hv_output_get_buffer (output), text);
  }
  return TRUE;
}

static void
print_notes (HvDb *db, GString *out)
{
  guint32 n;
  const HvNote *notes = hv_db_get_notes (db, &n);

  for (guint32 i = 0; i < n; i++) {
    g_autofree char *text =
        g_strdup_printf ("%s: %s (%s: %" G_GUINT64_FORMAT ")", hv_severity_name (notes[i].severity),
                         notes[i].message, notes[i].name, notes[i].count);

    hv_append_paragraph (g_string_append (out, i == 0 ? "\n" : ""), text);
  }
}

static gboolean
write_metrics (HvDb *db, HvRecordFormat format, HvOutput *output, GError **error)
{
  static const char *const names[] = {"id",          "name",  "unit",  "parent_id", "aggregation",
                                      "description", "title", "total", "formula"};
  g_autoptr (HvRecords) records = hv_records_new (output, format, names, G_N_ELEMENTS (names));
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (db, &n);

  for (HvMetricId id = 0; id < n; id++) {
    const HvMetric *metric = &metrics[id];
    const HvValue row[] = {hv_value_id (id),
                           hv_value_text (metric->name),
                           hv_value_text (metric->unit),
                           hv_value_id (metric->parent),
                           hv_value_text (hv_aggregation_name (metric->aggregation)),
                           hv_value_text (metric->description),
                           hv_value_text (metric->title),
                           hv_value_real (metric->total),
                           hv_value_text (metric->formula)};

    if (!hv_records_add (records, row, error))
      return FALSE;
  }
  hv_records_end (records);
  return TRUE;
}

static gboolean
write_notes (HvDb *db, HvOutput *output, GError **error)
{
  static const char *const names[] = {"severity", "name", "count", "message"};
  g_autoptr (HvRecords) records = hv_records_new (output, HV_RECORDS_JSON, names, G_N_ELEMENTS (names));
  guint32 n;
  const HvNote *notes = hv_db_get_notes (db, &n);

  for (guint32 i = 0; i < n; i++) {
    const HvValue row[] = {hv_value_text (hv_severity_name (notes[i].severity)),
                           hv_value_text (notes[i].name), hv_value_integer ((gint64) notes[i].count),
                           hv_value_text (notes[i].message)};

    if (!hv_records_add (records, row, error))
      return FALSE;
  }
  hv_records_end (records);
  return TRUE;
}

static gboolean
write_json (HvDb *db, const GArray *facts, HvOutput *output, GError **error)
{
  GString *out = hv_output_get_buffer (output);

  g_string_append (out, "{\n");
  for (guint i = 0; i < facts->len; i++) {
    const HvRunFact *fact = &g_array_index (facts, HvRunFact, i);

    hv_append_json_string (out, fact->key);
    hv_append_json_value (g_string_append (out, ": "), fact->value);
    g_string_append (out, ",\n");
  }
  g_string_append (out, "\"metrics\": ");
  if (!write_metrics (db, HV_RECORDS_JSON, output, error))
    return FALSE;
  /* The comma goes before the newline that ends an array. */
  g_string_insert_c (out, (gssize) out->len - 1, ',');
  g_string_append (out, "\"notes\": ");
  if (!write_notes (db, output, error))
    return FALSE;
  g_string_append (out, "}\n");
  return TRUE;
}

static gboolean
print_info (HvDb *db, HvFormat format, HvOutput *output, GError **error)
{
  if (format == HV_FORMAT_CSV)
    return write_metrics (db, HV_RECORDS_CSV, output, error);

  g_autoptr (GArray) facts = hv_collect_run_facts (db, error);
  if (facts == NULL)
    return FALSE;
  if (format == HV_FORMAT_JSON)
    return write_json (db, facts, output, error);

  if (!print_facts (facts, output, error))
    return FALSE;
  g_string_append_c (hv_output_get_buffer (output), '\n');
  if (!print_metrics (db, output, error))
    return FALSE;
  print_notes (db, hv_output_get_buffer (output));
  return TRUE;
}

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  HvFormat format = HV_FORMAT_TABLE;
  const HvOption options[] = {HV_FORMAT_OPTION (&format), {NULL}};

  hv_parser_add (parser, options);
  g_autoptr (HvInput) input = hv_input_new (parser, HV_INPUT_DERIVE | HV_INPUT_NO_WARNINGS, cancellable);
  const char *const *operands = hv_parser_run (parser, error);
  g_autoptr (HvDb) db = operands != NULL ? hv_input_open (input, operands[0], error) : NULL;
  g_autoptr (HvOutput) output = hv_output_new_stdout (cancellable);

  return db != NULL && print_info (db, format, output, error) && hv_output_finish (output, error);
}

const HvCommand hv_info_command = {"info", "PATH", "Describe a run: its format, size, metrics and notes",
                                   run};
