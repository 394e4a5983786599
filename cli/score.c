/* The table has scorep-score's layout, so that scripts which read that one read this one. */
#include "analysis/score/proposal.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "cli/text-table.h"

#include <string.h>

typedef enum {
  BY_BUFFER,
  BY_TIME,
  BY_TIME_PER_VISIT,
  BY_VISITS,
  BY_NAME
} Order;
typedef enum {
  CLASSES,
  REMAINING,
  REGIONS,
  N_PARTS
} Part;
typedef enum {
  TYPE,
  MAX_BUF,
  VISITS,
  HITS,
  TIME,
  SHARE,
  TIME_PER_VISIT,
  N_COLUMNS
} Column;

static const char *const part_names[N_PARTS] = {"classes", "filtered_classes", "regions"};
static const char *const titles[N_COLUMNS] = {"    type", "max_buf[B]", "visits",        "hits",
                                              "time[s]",  "time[%]",    "time/visit[us]"};

typedef struct {
  HvFormat format;
  Order order;
  gboolean mangled;
  guint n_counters;
  const char *filter_path;
  const char *proposal_path;
  HvScoreLimits limits;
} Options;

typedef struct {
  char mark; /* + filtered, - not, * in part */
  HvScoreClass type;
  const char *name;
  const HvScoreCost *cost;
  const HvScoreRegion *region; /* NULL for a class */
} Row;

typedef struct {
  const Options *options;
  const HvScore *score;
  HvOutput *output;
  GArray *rows[N_PARTS];
} Report;

static double
get_time_per_visit (const HvScoreCost *cost)
{
  return cost->visits > 0 ? cost->time / cost->visits : 0;
}

static gint
compare_rows (gconstpointer first, gconstpointer second, gpointer data)
{
  const Row *a = first, *b = second;
  const double differences[] = {b->cost->max_buf - a->cost->max_buf, b->cost->time - a->cost->time,
                                get_time_per_visit (a->cost) - get_time_per_visit (b->cost),
                                b->cost->visits - a->cost->visits, g_strcmp0 (a->name, b->name)};
  double difference = differences[((const Options *) data)->order];

  if (a->type == HV_SCORE_ALL || b->type == HV_SCORE_ALL)
    return (b->type == HV_SCORE_ALL) - (a->type == HV_SCORE_ALL);
  return (difference > 0) - (difference < 0);
}

static void
list_rows (Report *self)
{
  const HvScore *score = self->score;
  gboolean filters = self->options->filter_path != NULL;

  for (Part part = 0; part < N_PARTS; part++)
    self->rows[part] = g_array_new (FALSE, FALSE, sizeof (Row));
  for (HvScoreClass type = 0; type < HV_N_SCORE_CLASSES; type++) {
    Row row = {filters ? '-' : ' ', type, hv_score_class_name (type), &score->classes[type]};

    if (row.cost->bytes > 0)
      g_array_append_val (self->rows[CLASSES], row);
    row.cost = &score->remaining[type];
    row.mark = type == HV_SCORE_FLT ? '+' : hv_score_class_can_be_filtered (type) ? '*' : '-';
    if (filters && row.cost->bytes > 0)
      g_array_append_val (self->rows[REMAINING], row);
  }
  for (guint i = 0; i < score->regions->len; i++) {
    const HvScoreRegion *region = &g_array_index (score->regions, HvScoreRegion, i);
    Row row = {' ', region->type, self->options->mangled ? region->mangled : region->name, &region->cost,
               region};

    if (filters)
      row.mark = hv_score_state_is_excluded (region->state) ? '+' : '-';
    g_array_append_val (self->rows[REGIONS], row);
  }
  for (Part part = 0; part < N_PARTS; part++)
    g_array_sort_with_data (self->rows[part], compare_rows, (gpointer) self->options);
}

static void
clear_report (Report *self)
{
  for (Part part = 0; part < N_PARTS; part++)
    g_array_unref (self->rows[part]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Report, clear_report)

static double
get_percent (const Report *self, const Row *row)
{
  double total = self->score->classes[HV_SCORE_ALL].time;

  return total > 0 ? 100 / total * row->cost->time : 0;
}

static HvNumberText
format_cell (const Report *self, const Row *row, Column column)
{
  const HvScoreCost *cost = row->cost;
  const double values[] = {0,
                           cost->max_buf,
                           cost->visits,
                           cost->hits,
                           cost->time,
                           get_percent (self, row),
                           get_time_per_visit (cost) * 1e6};
  HvNumberText out;

  if (column == TYPE)
    g_strlcpy (out.text, hv_score_class_name (row->type), sizeof out.text);
  else if (column < TIME)
    out = hv_score_format_count (values[column]);
  else
    g_ascii_formatd (out.text, sizeof out.text, column == SHARE ? "%.1f" : "%.2f", values[column]);
  return out;
}

static void
print_estimates (const HvScore *score, GString *out)
{
  const HvScoreCost *all = &score->remaining[HV_SCORE_ALL];
  HvNumberText memory = hv_score_format_size (hv_score_get_memory (score));

  g_string_append_printf (out,
                          "Estimated aggregate size of event trace:                   %s\n"
                          "Estimated requirements for largest trace buffer (max_buf): %s\n"
                          "Estimated memory requirements (SCOREP_TOTAL_MEMORY):       %s\n",
                          hv_score_format_size (all->bytes).text, hv_score_format_size (all->max_buf).text,
                          memory.text);
  if (hv_score_get_memory (score) > HV_SCORE_MAX_MEMORY)
    g_string_append (
        out, "(warning: Score-P takes at most 4G, so it would flush while tracing. Filter regions.)\n\n");
  else
    g_string_append_printf (out, "(hint: SCOREP_TOTAL_MEMORY=%s lets Score-P trace without flushing.)\n\n",
                            memory.text);
}

/* With `row` NULL, the head. */
static void
print_row (const Report *self, Part part, const Row *row, const int *widths)
{
  GString *out = hv_output_get_buffer (self->output);

  g_string_append (out, row == NULL ? "flt" : (char[]){' ', row->mark, ' ', '\0'});
  for (Column column = 0; column < N_COLUMNS; column++)
    if (column != HITS || self->score->has_hits)
      g_string_append_printf (out, " %*s", widths[column],
                              row == NULL ? titles[column] : format_cell (self, row, column).text);
  hv_append_harmless (g_string_append (out, "  "), row == NULL ? "region" : row->name);
  g_string_append (out, part == REMAINING && row->type != HV_SCORE_FLT ? "-FLT\n" : "\n");
}

static gboolean
print_table (const Report *self, GError **error)
{
  GString *out = hv_output_get_buffer (self->output);
  Row all = {.cost = &self->score->classes[HV_SCORE_ALL]};
  int widths[N_COLUMNS];

  for (Column column = 0; column < N_COLUMNS; column++)
    widths[column] = (int) MAX (strlen (titles[column]), strlen (format_cell (self, &all, column).text));
  print_estimates (self->score, out);
  print_row (self, CLASSES, NULL, widths);
  for (Part part = 0; part < N_PARTS; part++)
    for (guint i = 0; i < self->rows[part]->len; i++) {
      if (i == 0 && part != CLASSES)
        g_string_append_c (out, '\n');
      print_row (self, part, &g_array_index (self->rows[part], Row, i), widths);
      if (!hv_output_drain (self->output, error))
        return FALSE;
    }
  return TRUE;
}

/* The parts `first` to `last` as one table. */
static gboolean
write_rows (const Report *self, Part first, Part last, GError **error)
{
  static const char *const names[] = {"part",     "type",     "region",  "max_buf",      "bytes",
                                      "visits",   "hits",     "time",    "time_percent", "time_per_visit",
                                      "filtered", "proposed", "mangled", "file"};
  g_autoptr (HvRecords) records = hv_records_new (self->output, hv_format_to_records (self->options->format),
                                                  names, G_N_ELEMENTS (names));

  for (Part part = first; part <= last; part++)
    for (guint i = 0; i < self->rows[part]->len; i++) {
      const Row *row = &g_array_index (self->rows[part], Row, i);
      const HvScoreRegion *region = row->region;
      const HvValue values[] = {
          hv_value_text (part_names[part]),
          hv_value_text (hv_score_class_name (row->type)),
          hv_value_text (row->name),
          hv_value_real (row->cost->max_buf),
          hv_value_real (row->cost->bytes),
          hv_value_real (row->cost->visits),
          hv_value_real (row->cost->hits),
          hv_value_real (row->cost->time),
          hv_value_real (get_percent (self, row)),
          hv_value_real (get_time_per_visit (row->cost)),
          hv_value_integer (row->mark == '+'),
          hv_value_integer (region != NULL && hv_score_proposes (self->score, region, self->options->limits)),
          hv_value_text (region != NULL ? region->mangled : NULL),
          hv_value_text (region != NULL ? region->file : NULL),
      };

      if (!hv_records_add (records, values, error))
        return FALSE;
    }
  hv_records_end (records);
  return TRUE;
}

static gboolean
write_json (const Report *self, GError **error)
{
  GString *out = hv_output_get_buffer (self->output);
  const HvScoreCost *all = &self->score->remaining[HV_SCORE_ALL];

  hv_append_json_value (g_string_append (out, "{\n\"trace_bytes\": "), hv_value_real (all->bytes));
  hv_append_json_value (g_string_append (out, ",\n\"max_buf\": "), hv_value_real (all->max_buf));
  hv_append_json_value (g_string_append (out, ",\n\"total_memory\": "),
                        hv_value_real (hv_score_get_memory (self->score)));
  for (Part part = 0; part < N_PARTS; part++) {
    g_string_append_printf (out, ",\n\"%s\": ", part_names[part]);
    if (!write_rows (self, part, part, error))
      return FALSE;
    g_string_truncate (out, out->len - 1);
  }
  g_string_append (out, "\n}\n");
  return TRUE;
}

static gboolean
print_score (const HvScore *score, const Options *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvOutput) output = hv_output_new_stdout (cancellable);
  g_auto (Report) report = {options, score, output};

  list_rows (&report);
  gboolean ok = options->format == HV_FORMAT_TABLE ? print_table (&report, error)
                : options->format == HV_FORMAT_CSV ? write_rows (&report, CLASSES, REGIONS, error)
                                                   : write_json (&report, error);
  return ok && hv_output_finish (output, error);
}

/* Says on stderr what the proposed filter would bring. */
static gboolean
announce_proposal (HvDb *db, const HvScore *score, const char *text, const Options *options,
                   GCancellable *cancellable, GError **error)
{
  guint n = hv_score_count_proposed (score, options->limits);

  if (n == 0) {
    if (options->proposal_path != NULL)
      hv_say ("no region is worth filtering, so the proposed filter adds no rule");
    return TRUE;
  }

  g_autoptr (HvScoreFilter) filter = hv_score_filter_parse (text, "the proposed filter", error);
  g_autoptr (HvScore) after =
      filter != NULL ? hv_score_new (db, filter, options->n_counters, cancellable, error) : NULL;
  if (after == NULL)
    return FALSE;
  hv_say ("without %u short region%s, the trace would take %s and SCOREP_TOTAL_MEMORY=%s%s", n,
          n == 1 ? "" : "s", hv_score_format_size (after->remaining[HV_SCORE_ALL].bytes).text,
          hv_score_format_size (hv_score_get_memory (after)).text,
          options->proposal_path == NULL ? "; --propose FILE writes that filter" : "");
  return TRUE;
}

static gboolean
score_run (HvInput *input, const char *path, const Options *options, GCancellable *cancellable,
           GError **error)
{
  g_autofree char *rules =
      options->filter_path != NULL ? hv_score_filter_read (options->filter_path, error) : g_strdup ("");
  g_autoptr (HvScoreFilter) filter =
      rules != NULL ? hv_score_filter_parse (rules, options->filter_path, error) : NULL;
  g_autoptr (HvDb) db = filter != NULL ? hv_input_open (input, path, error) : NULL;
  if (db == NULL)
    return FALSE;

  g_autoptr (HvScore) score = hv_score_new (db, filter, options->n_counters, cancellable, error);
  if (score == NULL) {
    g_prefix_error (error, "%s: ", path);
    return FALSE;
  }

  g_autofree char *proposal = hv_score_propose (score, rules, options->limits);
  if (options->proposal_path != NULL &&
      !hv_output_write_text (options->proposal_path, db, proposal, cancellable, error))
    return FALSE;
  if (g_strcmp0 (options->proposal_path, "-") != 0 && !print_score (score, options, cancellable, error))
    return FALSE;
  return options->format != HV_FORMAT_TABLE ||
         announce_proposal (db, score, proposal, options, cancellable, error);
}

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  Options options = {.limits = HV_SCORE_DEFAULT_LIMITS};
  gboolean regions = TRUE;
  const HvOption table[] = {
      {"filter", 'f', "FILE", hv_option_text, &options.filter_path,
       "show the effect of a Score-P filter file"},
      {"counters", 'c', "N", hv_option_count, &options.n_counters,
       "hardware counters to record at every call"},
      {"sort", 's', "maxbuffer|totaltime|timepervisit|visits|name", hv_option_choice, &options.order,
       "the order of the rows (default: maxbuffer)"},
      {"mangled", 'm', NULL, hv_option_flag, &options.mangled, "show mangled names"},
      {"regions", 'r', NULL, hv_option_flag, &regions, "as for scorep-score; the regions are always listed"},
      {"propose", 'g', "FILE", hv_option_text, &options.proposal_path,
       "write a filter of the short regions that fill the buffer; - is stdout"},
      {"min-buffer", 0, "PERCENT", hv_option_percent, &options.limits.min_percent,
       "propose regions with this much of max_buf (default: 1)"},
      {"max-visit", 0, "TIME", hv_option_time, &options.limits.max_visit_time,
       "and with visits this short (default: 1us)"},
      HV_FORMAT_OPTION (&options.format),
      {NULL},
  };

  hv_parser_add (parser, table);
  g_autoptr (HvInput) input = hv_input_new (parser, HV_INPUT_PLAIN, cancellable);
  const char *const *operands = hv_parser_run (parser, error);
  if (operands == NULL)
    return FALSE;
  if (options.n_counters > G_MAXUINT8)
    return hv_fail_usage (error, "--counters takes at most %d", G_MAXUINT8);
  return score_run (input, operands[0], &options, cancellable, error);
}

const HvCommand hv_score_command = {"score", "PATH",
                                    "Estimate the size of a Score-P trace, and propose a filter", run};
