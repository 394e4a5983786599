#include "base/litter.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "cli/text-table.h"
#include "db/upkeep.h"
#include "loader/cache-folder.h"

typedef struct {
  const HvCacheEntry *entry;
  char *format; /* NULL when the entry is damaged */
  char *input;
  char *used;
} Row;

static void
row_clear (gpointer data)
{
  Row *row = data;

  g_free (row->format);
  g_free (row->input);
  g_free (row->used);
}

/* An analysis has no format, and its input is a database, which tells of the run. */
static Row
describe (const HvCacheEntry *entry)
{
  g_autoptr (GDateTime) used = g_date_time_new_from_unix_local (entry->used / G_USEC_PER_SEC);
  Row row = {entry, hv_db_peek_property (entry->path, "format"), hv_db_peek_property (entry->path, "input"),
             used != NULL ? g_date_time_format_iso8601 (used) : NULL};

  if (row.format == NULL && row.input != NULL) {
    g_autofree char *database = row.input;
    char *run = hv_db_peek_property (database, "input");

    row.format = g_strdup ("Trace analysis");
    row.input = run != NULL ? run : g_steal_pointer (&database);
  }
  return row;
}

static gboolean
write_records (const GArray *rows, HvRecordFormat format, HvOutput *output, GError **error)
{
  static const char *const names[] = {"input", "format", "bytes", "last_used", "file"};
  g_autoptr (HvRecords) records = hv_records_new (output, format, names, G_N_ELEMENTS (names));

  for (guint i = 0; i < rows->len; i++) {
    const Row *row = &g_array_index (rows, Row, i);
    g_autofree char *file = g_utf8_make_valid (row->entry->path, -1);
    HvValue values[] = {hv_value_text (row->input), hv_value_text (row->format),
                        hv_value_integer (row->entry->size), hv_value_text (row->used), hv_value_text (file)};

    if (!hv_records_add (records, values, error))
      return FALSE;
  }
  hv_records_end (records);
  return TRUE;
}

static gboolean
print_table (const GArray *rows, HvOutput *output, GError **error)
{
  g_autoptr (HvTextTable) table = hv_text_table_new (output);

  hv_text_table_add_column (table, "last used", HV_CELL_NUMBER);
  hv_text_table_add_column (table, "size", HV_CELL_NUMBER);
  hv_text_table_add_column (table, "format", HV_CELL_REMARK);
  hv_text_table_add_column (table, "input", HV_CELL_TEXT);
  for (guint i = 0; i < rows->len; i++) {
    const Row *row = &g_array_index (rows, Row, i);
    char minute[sizeof "2000-01-01 00:00"];

    g_strlcpy (minute, row->used != NULL ? row->used : "", sizeof minute);
    hv_text_table_add_cell (table, g_strdelimit (minute, "T", ' '));
    hv_text_table_add_cell (table, hv_format_value ((double) row->entry->size, "B").text);
    hv_text_table_add_cell (table, row->format != NULL ? row->format : "damaged");
    hv_text_table_add_cell (table, row->input != NULL ? row->input : "");
    if (!hv_text_table_end_row (table, error))
      return FALSE;
  }
  if (!hv_text_table_end (table, error))
    return FALSE;
  g_string_append_c (hv_output_get_buffer (output), '\n');
  return TRUE;
}

static void
append_total (GString *out, const GArray *entries, gboolean are_removed)
{
  g_autofree char *folder = hv_cache_dup_folder ();
  const char *noun = entries->len == 1 ? "entry" : "entries";
  double size = 0;

  for (guint i = 0; i < entries->len; i++)
    size += (double) g_array_index (entries, HvCacheEntry, i).size;

  g_autofree char *text =
      are_removed ? g_strdup_printf ("Removed %u %s, %s, from %s", entries->len, noun,
                                     hv_format_value (size, "B").text, folder)
                  : g_strdup_printf ("%u %s, %s of at most %s, in %s", entries->len, noun,
                                     hv_format_value (size, "B").text,
                                     hv_format_value (hv_cache_get_capacity (), "B").text, folder);
  hv_append_harmless (out, text);
  g_string_append_c (out, '\n');
}

static gboolean
clear (const GArray *entries, GError **error)
{
  hv_cache_tidy ();
  /* It stands in for a cache that cannot be written to. */
  hv_litter_sweep (g_get_tmp_dir ());
  for (guint i = 0; i < entries->len; i++)
    if (!hv_cache_remove (g_array_index (entries, HvCacheEntry, i).path, error))
      return FALSE;
  return TRUE;
}

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  HvFormat format = HV_FORMAT_TABLE;
  gboolean clears = FALSE;
  const HvOption options[] = {
      {"clear", 0, NULL, hv_option_flag, &clears, "remove all entries; runs are imported again when needed"},
      HV_FORMAT_OPTION (&format),
      {NULL},
  };

  hv_parser_add (parser, options);
  g_autoptr (GArray) entries = hv_parser_run (parser, error) != NULL ? hv_cache_list (error) : NULL;
  if (entries == NULL)
    return FALSE;

  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (Row));
  g_array_set_clear_func (rows, row_clear);
  for (guint i = 0; i < entries->len; i++) {
    Row row = describe (&g_array_index (entries, HvCacheEntry, i));

    g_array_append_val (rows, row);
  }
  if (clears && !clear (entries, error))
    return FALSE;

  g_autoptr (HvOutput) output = hv_output_new_stdout (cancellable);
  if (format != HV_FORMAT_TABLE)
    return write_records (rows, hv_format_to_records (format), output, error) &&
           hv_output_finish (output, error);
  if (!clears && rows->len > 0 && !print_table (rows, output, error))
    return FALSE;
  append_total (hv_output_get_buffer (output), entries, clears);
  return hv_output_finish (output, error);
}

const HvCommand hv_cache_command = {"cache", "", "List the imports that are cached, or clear them", run};
