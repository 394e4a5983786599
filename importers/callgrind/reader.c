/* Reads one file. Valgrind's manual specifies the format, as "Callgrind Format Specification". */
#include "importers/callgrind/names.h"

#include "base/error.h"
#include "importers/common/scan.h"
#include "importers/common/text.h"

#include <math.h>
#include <string.h>

#define MAX_POSITIONS 8
#define MAX_EVENTS 1000

typedef struct {
  HvCallgrindProfile *profile;
  HvText *text;
  HvCallgrindNames *names;
  guint32 run;
  gboolean from_valgrind;
  gboolean awaits_end; /* its writer ends each part with a line of totals */

  /* The header in force. */
  guint32 thread;
  GArray *events;
  guint n_positions;
  guint line_column; /* or n_positions, when there is none */

  HvCallgrindPart *part; /* NULL until a cost follows the header */
  HvNumbering *rows;     /* of that part */
  double total;          /* of its first event */

  HvStringId object;
  HvStringId function_file; /* HV_NONE before the first "fl=" */
  HvStringId file;
  guint32 function;
  guint64 positions[MAX_POSITIONS];

  /* The call that is being described; HV_NONE where it is as for the caller. */
  HvStringId callee_object;
  HvStringId callee_file;
  GString *callee_text; /* "cfi=" may still follow "cfn=", so the name waits here */
  guint32 callee;
  guint32 callee_line;
  double n_calls;
  gboolean in_call; /* the next costs are the call's */
} Reader;

static void
reader_clear (Reader *self)
{
  g_clear_pointer (&self->text, hv_text_close);
  g_clear_pointer (&self->events, g_array_unref);
  g_clear_pointer (&self->rows, hv_numbering_free);
  hv_callgrind_names_free (self->names);
  g_string_free (self->callee_text, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

void
hv_callgrind_part_free (HvCallgrindPart *self)
{
  g_array_unref (self->events);
  g_array_unref (self->rows);
  g_array_unref (self->costs);
  g_free (self);
}

static void
start_part (Reader *self)
{
  self->part = g_new (HvCallgrindPart, 1);
  *self->part = (HvCallgrindPart){self->run, self->thread, g_array_ref (self->events),
                                  g_array_new (FALSE, FALSE, sizeof (HvCallgrindRow)),
                                  g_array_new (FALSE, TRUE, sizeof (double))};
  g_ptr_array_add (self->profile->parts, self->part);
  g_clear_pointer (&self->rows, hv_numbering_free);
  self->rows = hv_numbering_new ();
}

static gboolean
scan_whole (const char **at, guint64 *value)
{
  const char *text = hv_skip_blanks (*at);

  return text[0] == '0' && text[1] == 'x' ? hv_scan_hex (at, value) : hv_scan_uint (at, value);
}

/* Other writers than Valgrind have fractions and negative costs; old cachegrind writes "." for none. */
static gboolean
scan_cost (const char **at, double *value)
{
  const char *text = *at;
  guint64 whole = 0;

  if ((scan_whole (&text, &whole) || hv_scan_word (&text, ".")) && (*text == '\0' || *text == ' ')) {
    *value = (double) whole;
    *at = text;
    return TRUE;
  }
  text = *at;
  if (!hv_scan_double (&text, value) || !isfinite (*value) || (*text != '\0' && !g_ascii_isspace (*text)))
    return FALSE;
  *at = text;
  return TRUE;
}

/* `positions` holds the ones that they are relative to. */
static gboolean
scan_positions (const Reader *self, const char **at, guint64 *positions)
{
  for (guint i = 0; i < self->n_positions; i++) {
    const char *text = hv_skip_blanks (*at);
    char sign = *text;
    guint64 number = 0;

    text += sign == '+' || sign == '-' || sign == '*';
    if (sign != '*' && !scan_whole (&text, &number))
      return FALSE;
    positions[i] = sign == '-'                  ? positions[i] - number
                   : sign == '+' || sign == '*' ? positions[i] + number
                                                : number;
    *at = text;
  }
  return TRUE;
}

static guint32
get_line (const Reader *self, const guint64 *positions)
{
  return self->line_column < self->n_positions && positions[self->line_column] <= G_MAXINT32
             ? (guint32) positions[self->line_column]
             : 0;
}

/* Costs say where a function is. A mention may have been made under another's file. */
static void
settle_function (Reader *self)
{
  if (self->function == HV_NONE)
    self->function = hv_callgrind_names_read_function (self->names, "", self->object, self->file);

  HvCallgrindName *name = &g_array_index (self->profile->names, HvCallgrindName, self->function);
  if (!name->settled) {
    name->object = self->object;
    name->file = self->function_file != HV_NONE ? self->function_file : self->file;
    name->settled = TRUE;
  }
}

/* The costs of the current line, or of its call. */
static double *
find_costs (Reader *self, guint32 line)
{
  if (self->part == NULL)
    start_part (self);
  settle_function (self);

  HvCallgrindPart *part = self->part;
  HvCallgrindRow row = {self->function, self->in_call ? self->callee : HV_NONE, line != 0 ? self->file : 0,
                        line, self->callee_line};
  guint32 index = hv_numbering_add (self->rows, (HvTuple){{row.function, row.callee, row.file, row.line}});

  if (index == part->rows->len) {
    g_array_append_val (part->rows, row);
    g_array_set_size (part->costs, part->rows->len * part->events->len);
  }
  g_array_index (part->rows, HvCallgrindRow, index).n_calls += self->in_call ? self->n_calls : 0;
  return &g_array_index (part->costs, double, (gsize) index * part->events->len);
}

static gboolean
read_costs (Reader *self, const char *at, GError **error)
{
  guint64 positions[MAX_POSITIONS];

  memcpy (positions, self->positions, sizeof positions);
  if (self->events == NULL)
    return hv_text_fail (self->text, error, "there are costs, but no line \"events:\" before them");
  if (!scan_positions (self, &at, positions))
    return hv_text_fail (self->text, error, "expected %u position%s before the costs", self->n_positions,
                         self->n_positions > 1 ? "s" : "");
  /* Valgrind's next line is relative to the last own cost, whatever its manual says. */
  if (!self->from_valgrind || (!self->in_call && *at != '\0'))
    memcpy (self->positions, positions, sizeof positions);
  if (*at == '\0' && !self->in_call)
    return TRUE;

  double *costs = find_costs (self, get_line (self, positions));
  for (guint i = 0; *at != '\0'; i++) {
    double cost;

    if (!scan_cost (&at, &cost))
      return hv_text_fail (self->text, error, "\"%.20s\" is not a cost", hv_skip_blanks (at));
    if (i == self->events->len)
      return hv_text_fail (self->text, error, "there are more costs than the %u events", self->events->len);
    costs[i] += cost;
    self->total += i == 0 && !self->in_call ? cost : 0;
  }
  self->in_call = FALSE;
  return TRUE;
}

static void
resolve_callee (Reader *self)
{
  if (self->callee_text->len == 0)
    return;
  self->callee =
      hv_callgrind_names_read_function (self->names, self->callee_text->str,
                                        self->callee_object != HV_NONE ? self->callee_object : self->object,
                                        self->callee_file != HV_NONE ? self->callee_file : self->file);
  g_string_truncate (self->callee_text, 0);
}

static gboolean
read_call (Reader *self, const char *at, GError **error)
{
  guint64 target[MAX_POSITIONS];

  resolve_callee (self);
  if (self->callee == HV_NONE)
    return hv_text_fail (self->text, error, "a call has no \"cfn=\" before it");
  if (!scan_cost (&at, &self->n_calls))
    return hv_text_fail (self->text, error, "the number of calls is missing");
  memcpy (target, self->positions, sizeof target);
  self->callee_line = scan_positions (self, &at, target) ? get_line (self, target) : 0;
  self->callee_object = self->callee_file = HV_NONE;
  self->in_call = TRUE;
  return TRUE;
}

static HvStringId
read_file (Reader *self, const char *text)
{
  return hv_callgrind_names_read_path (self->names, HV_CALLGRIND_FILE, text);
}

/* Jumps and the like have no costs, but may define names. */
static gboolean
read_specification (Reader *self, const char *key, const char *value, GError **error)
{
  if (g_str_equal (key, "calls") || g_str_equal (key, "rcalls"))
    return read_call (self, value, error);
  if (g_str_equal (key, "fn")) {
    resolve_callee (self);
    self->file = self->function_file != HV_NONE ? self->function_file : self->file;
    self->function = hv_callgrind_names_read_function (self->names, value, self->object, self->file);
  } else if (g_str_equal (key, "cfn")) {
    resolve_callee (self);
    g_string_assign (self->callee_text, *value != '\0' ? value : "???");
  } else if (g_str_equal (key, "fl")) {
    self->file = self->function_file = read_file (self, value);
  } else if (g_str_equal (key, "fi") || g_str_equal (key, "fe")) {
    self->file = read_file (self, value);
  } else if (g_str_equal (key, "cfi") || g_str_equal (key, "cfl")) {
    self->callee_file = read_file (self, value);
  } else if (g_str_equal (key, "ob")) {
    self->object = hv_callgrind_names_read_path (self->names, HV_CALLGRIND_OBJECT, value);
  } else if (g_str_equal (key, "cob")) {
    self->callee_object = hv_callgrind_names_read_path (self->names, HV_CALLGRIND_OBJECT, value);
  } else if (g_str_equal (key, "jfi")) {
    read_file (self, value);
  } else if ((g_str_equal (key, "jfn") || g_str_equal (key, "frfn")) && strchr (value, ' ') != NULL) {
    hv_callgrind_names_read_function (self->names, value, self->object, self->file);
  }
  return TRUE;
}

static gboolean
read_columns (Reader *self, gboolean are_events, const char *value, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (value, " \t", -1);
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint limit = are_events ? MAX_EVENTS : MAX_POSITIONS;
  guint line_column = G_MAXUINT;
  guint n = 0;

  for (char **word = words; *word != NULL && n <= limit; n += **word++ != '\0')
    if (are_events && **word != '\0') {
      guint32 event = hv_callgrind_count_event (self->profile, *word);

      g_array_append_val (events, event);
    } else if (g_str_equal (*word, "line")) {
      line_column = n;
    }
  if (n == 0 || n > limit)
    return hv_text_fail (self->text, error, "expected 1 to %u %s", limit,
                         are_events ? "events" : "positions");
  if (are_events) {
    g_clear_pointer (&self->events, g_array_unref);
    self->events = g_steal_pointer (&events);
    self->part = NULL;
  } else {
    self->n_positions = n;
    self->line_column = MIN (line_column, n);
  }
  return TRUE;
}

static void
check_total (Reader *self, const char *value)
{
  double stated;

  if (scan_cost (&value, &stated) && fabs (stated - self->total) > 1e-9 * fabs (stated))
    hv_writer_note (self->profile->writer, HV_SEVERITY_WARNING, "totals_differ", 1,
                    "%s states a total of %.0f, but its lines add up to %.0f, which is what is shown",
                    hv_text_get_path (self->text), stated, self->total);
  self->total = 0;
}

static void
read_creator (Reader *self, const char *value)
{
  hv_writer_set_property (self->profile->writer, "creator", value);
  self->from_valgrind = g_str_has_prefix (value, "callgrind-");
  self->profile->from_hpcview = g_str_has_prefix (value, "hpcview");
  self->awaits_end = self->from_valgrind || self->profile->from_hpcview;
  if (self->from_valgrind)
    hv_callgrind_names_expect_suffixes (self->names);
}

static gboolean
read_header (Reader *self, const char *key, const char *value, GError **error)
{
  guint64 number;

  if (g_str_equal (key, "events") || g_str_equal (key, "positions"))
    return read_columns (self, *key == 'e', value, error);
  if (g_str_equal (key, "event")) {
    hv_callgrind_describe_event (self->profile, value);
  } else if (g_str_equal (key, "thread") && hv_scan_uint (&value, &number)) {
    self->thread = (guint32) CLAMP (number, 1, G_MAXINT32) - 1;
    self->part = NULL;
  } else if (g_str_equal (key, "creator")) {
    read_creator (self, value);
  } else if (g_str_equal (key, "cmd")) {
    hv_writer_set_property (self->profile->writer, "command", value);
  } else if (g_str_equal (key, "part")) {
    self->awaits_end = self->from_valgrind;
  } else if (g_str_equal (key, "desc")) {
    self->profile->calls_uncounted |= g_str_has_prefix (value, "Calls: not measured");
    self->awaits_end |= g_str_has_prefix (value, "I1 cache:");
  } else if (g_str_equal (key, "totals")) {
    check_total (self, value);
    self->awaits_end = FALSE;
  } else if (g_str_equal (key, "summary") && self->part != NULL) {
    self->awaits_end = FALSE; /* cachegrind's */
  }
  return TRUE;
}

static gboolean
read_line (Reader *self, char *line, GError **error)
{
  if (g_ascii_isdigit (*line) || *line == '+' || *line == '-' || *line == '*')
    return read_costs (self, line, error);
  if (*line == '\0' || *line == '#' || *line == '=')
    return TRUE;

  char *end = line;
  while (g_ascii_isalnum (*end) || *end == '_')
    end++;

  char separator = *end;
  if (separator != '=' && separator != ':')
    return hv_text_fail (self->text, error, "\"%.40s\" is not a line of the callgrind format", line);
  if (self->in_call && separator == ':')
    return hv_text_fail (self->text, error, "the costs of the call before are missing");
  *end = '\0';
  return separator == '=' ? read_specification (self, line, end + 1, error)
                          : read_header (self, line, hv_skip_blanks (end + 1), error);
}

gboolean
hv_callgrind_read (HvCallgrindProfile *profile, const char *path, guint32 run, GError **error)
{
  g_auto (Reader) self = {profile,
                          hv_text_open (path, hv_writer_get_job (profile->writer), error),
                          hv_callgrind_names_new (profile),
                          run,
                          .n_positions = 1,
                          .function_file = HV_NONE,
                          .function = HV_NONE,
                          .callee_object = HV_NONE,
                          .callee_file = HV_NONE,
                          .callee_text = g_string_new (NULL),
                          .callee = HV_NONE};
  char *line;

  if (self.text == NULL)
    return FALSE;
  while ((line = hv_text_next (self.text)) != NULL) {
    gboolean is_end = g_str_has_prefix (line, "totals:") || g_str_has_prefix (line, "summary:");

    /* Half a number would be a wrong one. */
    if (self.awaits_end && hv_text_is_cut (self.text) && !is_end)
      break;
    if (!read_line (&self, (char *) hv_skip_blanks (line), error))
      return FALSE;
  }
  if (!hv_text_finish (self.text, error))
    return FALSE;
  if (self.awaits_end && self.events == NULL)
    return hv_fail_corrupt (error, path, "truncated: it ends before its line \"events:\"");
  if (self.awaits_end || self.in_call)
    hv_writer_note (profile->writer, HV_SEVERITY_WARNING, "truncated", 1,
                    "%s is truncated: the costs that came after its end are missing", path);
  return TRUE;
}
