#include "db/comparison/comparison.h"

#include "db/path-property.h"

#include <math.h>
#include <string.h>

#define COUNT_KEY "compared runs"

typedef struct {
  char text[24];
} Key;

static Key
make_key (guint run, const char *suffix)
{
  Key key;

  g_snprintf (key.text, sizeof key.text, "run %c%s", hv_run_letter (run), suffix);
  return key;
}

void
hv_writer_describe_compared_runs (HvWriter *writer, const HvComparedRun *runs, guint n)
{
  hv_writer_set_property (writer, "format", "Comparison");
  hv_writer_set_property (writer, COUNT_KEY, hv_format_exact (n).text);
  for (guint run = 0; run < n; run++) {
    hv_writer_set_property (writer, make_key (run, "").text, runs[run].path);
    hv_writer_set_property (writer, make_key (run, " input").text, runs[run].input);
    hv_writer_set_property (writer, make_key (run, " format").text, runs[run].format);
    hv_writer_set_property (writer, make_key (run, " threads").text, hv_format_exact (runs[run].size).text);
  }
}

static const char *
get_text (HvDb *db, const char *key)
{
  const char *text = hv_db_get_property (db, key);

  return text != NULL ? text : "";
}

static guint32
get_number (HvDb *db, const char *key, guint32 most)
{
  guint64 number = g_ascii_strtoull (get_text (db, key), NULL, 10);

  return number <= most ? (guint32) number : 0;
}

guint
hv_db_count_compared_runs (HvDb *db)
{
  guint n = get_number (db, COUNT_KEY, HV_MAX_COMPARED_RUNS);

  return n >= 2 ? n : 0;
}

char *
hv_db_dup_compared_input (HvDb *db, guint run)
{
  return hv_db_dup_path_property (db, make_key (run, " input").text);
}

HvComparedRun
hv_db_get_compared_run (HvDb *db, guint run)
{
  return (HvComparedRun){get_text (db, make_key (run, "").text), get_text (db, make_key (run, " input").text),
                         get_text (db, make_key (run, " format").text),
                         get_number (db, make_key (run, " threads").text, G_MAXUINT32)};
}

char *
hv_compared_metric_dup_name (const char *base, HvRole role, guint run)
{
  static const char *const ends[] = {
      [HV_ROLE_COST] = "", [HV_ROLE_DIFFERENCE] = "-A", [HV_ROLE_RATIO] = "/A"};

  return g_strdup_printf ("%s %c%s", base, hv_run_letter (run), ends[role]);
}

/* The runs come first, since a narrow column cuts off the end. */
char *
hv_compared_metric_dup_title (const char *base, HvRole role, guint run)
{
  static const char *const ends[] = {
      [HV_ROLE_COST] = "", [HV_ROLE_DIFFERENCE] = " − A", [HV_ROLE_RATIO] = " / A"};

  return g_strdup_printf ("%c%s: %s", hv_run_letter (run), ends[role], base);
}

static HvMetricId
find_part (HvDb *db, const char *base, HvRole role, guint run)
{
  g_autofree char *name = hv_compared_metric_dup_name (base, role, run);
  HvMetricId id = hv_db_find_metric (db, name, NULL);

  return id != HV_NONE && g_str_equal (hv_db_get_metrics (db, NULL)[id].name, name) ? id : HV_NONE;
}

/* `run` 0 takes the run that the metric's name has. */
HvChange
hv_db_get_change_in_run (HvDb *db, HvMetricId metric, guint run)
{
  static const HvChange none = {HV_ROLE_NONE, 0, HV_NONE, HV_NONE, HV_NONE, HV_NONE};
  guint n_runs = metric != HV_NONE ? hv_db_count_compared_runs (db) : 0;
  const HvMetric *own = n_runs > 0 ? &hv_db_get_metrics (db, NULL)[metric] : NULL;
  const char *blank = own != NULL && own->origin != HV_ORIGIN_USER ? strrchr (own->name, ' ') : NULL;

  if (blank == NULL || own->hidden || !g_ascii_isupper (blank[1]))
    return none;
  if (run == 0)
    run = blank[1] != 'A' ? (guint) (blank[1] - 'A') : n_runs - 1;

  g_autofree char *base = g_strndup (own->name, blank - own->name);
  HvChange self = {blank[2] == '-'   ? HV_ROLE_DIFFERENCE
                   : blank[2] == '/' ? HV_ROLE_RATIO
                                     : HV_ROLE_COST,
                   run,
                   find_part (db, base, HV_ROLE_COST, 0),
                   find_part (db, base, HV_ROLE_COST, run),
                   find_part (db, base, HV_ROLE_DIFFERENCE, run),
                   find_part (db, base, HV_ROLE_RATIO, run)};

  return MAX (MAX (self.before, self.after), MAX (self.difference, self.ratio)) != HV_NONE ? self : none;
}

HvChange
hv_db_get_change (HvDb *db, HvMetricId metric)
{
  return hv_db_get_change_in_run (db, metric, 0);
}

char *
hv_change_dup_subject (const HvChange *self, HvDb *db)
{
  const char *name = hv_db_get_metrics (db, NULL)[self->before].name;

  return g_strndup (name, strlen (name) - strlen (" A"));
}

static HvNumberText
add_sign (HvNumberText plain, gboolean is_positive)
{
  HvNumberText out = {"+"};

  if (!is_positive || *plain.text == '\0' || strlen (plain.text) + 1 >= sizeof out.text)
    return plain;
  g_strlcat (out.text, plain.text, sizeof out.text);
  return out;
}

HvNumberText
hv_format_difference (double value, const char *unit)
{
  return add_sign (hv_format_value (value, unit), value > 0);
}

HvNumberText
hv_format_signed_percent (double fraction)
{
  HvNumberText plain = hv_format_percent (fraction);

  if (fabs (fraction) >= 0.9995 && fabs (fraction) < 1e6)
    g_snprintf (plain.text, sizeof plain.text, "%ld%%", lround (100 * fraction));
  return add_sign (plain, fraction > 0 && !g_str_equal (plain.text, "0.0%"));
}

HvNumberText
hv_format_ratio (double ratio)
{
  double size = fabs (ratio);
  const char *format = size >= 1e5 || size < 0.1 ? "%.2g"
                       : size >= 99.95           ? "%.0f"
                       : size >= 9.995           ? "%.1f"
                                                 : "%.2f";
  HvNumberText out = {""};

  if (isfinite (ratio)) {
    g_ascii_formatd (out.text, sizeof out.text, format, ratio);
    g_strlcat (out.text, "×", sizeof out.text);
  }
  return out;
}

HvNumberText
hv_format_only_in (guint run)
{
  HvNumberText out;

  g_snprintf (out.text, sizeof out.text, "only in %c", hv_run_letter (run));
  return out;
}
