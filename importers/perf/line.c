#include "importers/perf/line.h"

#include "importers/common/scan.h"

#include <string.h>

/* Enough for a command of 16 characters, and all fields up to the event. */
#define MAX_WORDS 16
#define ADDRESS_WIDTH 16
#define PERIOD_WIDTH 10
#define TID_WIDTH 5
#define NS_DIGITS 9
#define MAX_SECONDS ((guint64) 4e9)
#define INLINED " (inlined)"

typedef struct {
  const char *start, *end;
  gsize width; /* with the blanks before it, but for the one that parts it from the last */
} Word;

static gboolean
next_word (const char *line, const char **at, Word *word)
{
  const char *start = hv_skip_blanks (*at);
  const char *end = start + strcspn (start, " \t");

  *word = (Word){start, end, (gsize) (end - *at) - (*at > line && end > start)};
  *at = end;
  return end > start;
}

static gboolean
consists_of (Word word, const char *characters)
{
  return word.start + strspn (word.start, characters) >= word.end;
}

static gboolean
is_number (Word word)
{
  return consists_of (word, "0123456789");
}

static gboolean
is_address (Word word)
{
  return word.end - word.start <= ADDRESS_WIDTH && consists_of (word, "0123456789abcdef");
}

static gboolean
is_task (Word word)
{
  return g_ascii_isdigit (word.end[-1]) && consists_of (word, "0123456789-/") &&
         memchr (word.start + 1, '-', (gsize) MIN (word.end - word.start - 1, 4)) == NULL;
}

static gboolean
is_cpu (Word word)
{
  return word.start[0] == '[' && word.end[-1] == ']' && consists_of (word, "[]-0123456789");
}

static gboolean
is_event (Word word)
{
  return (word.end[-1] == ':' && word.end - word.start > 1) || g_str_has_prefix (word.start, "PERF_RECORD_");
}

static gboolean
parse_time (Word word, gint64 *time)
{
  const char *at = word.start;
  guint64 ns;

  if (word.end[-1] != ':' || !hv_scan_uint (&at, &ns) || ns > MAX_SECONDS || (*at != '.' && *at != ',') ||
      at + 1 + strspn (at + 1, "0123456789") != word.end - 1)
    return FALSE;
  at++;
  for (guint i = 0; i < NS_DIGITS; i++)
    ns = ns * 10 + (*at != ':' ? (guint64) (*at++ - '0') : 0);
  *time = (gint64) ns;
  return TRUE;
}

/* The words before the time, or before what stands in its place. */
static void
parse_task (HvPerfHeading *self, const Word *words, guint n)
{
  guint end = n;

  while (end > 0 && !is_task (words[end - 1]))
    end--;
  if (end > 0) {
    char *after;

    self->has_tid = TRUE;
    self->tid = g_ascii_strtoll (words[--end].start, &after, 10);
    self->has_pid = *after == '/';
    if (self->has_pid) {
      self->pid = self->tid;
      self->tid = g_ascii_strtoll (after + 1, NULL, 10);
    }
  } else {
    while (end < n && !is_cpu (words[end]))
      end++;
  }
  if (end > 0)
    self->command = (HvLinePiece){words[0].start, (gsize) (words[end - 1].end - words[0].start)};
}

static void
take_period (HvPerfHeading *self, Word word)
{
  self->has_period = hv_scan_uint (&word.start, &self->period);
  self->rest = word.end;
}

static void
take_event (HvPerfHeading *self, Word word)
{
  self->event = (HvLinePiece){word.start, (gsize) (word.end - word.start) - (word.end[-1] == ':')};
  self->rest = word.end;
}

static void
parse_around_time (HvPerfHeading *self, const Word *words, guint time, guint n)
{
  guint next = time + 1;

  parse_task (self, words, time);
  self->rest = words[time].end;
  if (next < n && is_number (words[next]) &&
      (words[next].width < ADDRESS_WIDTH || (next + 1 < n && is_event (words[next + 1]))))
    take_period (self, words[next++]);
  if (next < n && is_event (words[next]))
    take_event (self, words[next]);
}

/* A command may hold colons too, so a word that follows a number goes first. */
static guint
find_event (const Word *words, guint n)
{
  for (guint i = 1; i < n; i++)
    if (is_event (words[i]) && (is_task (words[i - 1]) || is_cpu (words[i - 1])))
      return i;
  for (guint i = 0; i < n; i++)
    if (is_event (words[i]))
      return i;
  return n;
}

static gboolean
ends_in_period (const Word *words, guint n)
{
  if (n == 0 || !is_number (words[n - 1]))
    return FALSE;
  return words[n - 1].width >= PERIOD_WIDTH ||
         (n > 1 && (is_cpu (words[n - 2]) || (is_task (words[n - 2]) && (words[n - 2].width >= TID_WIDTH ||
                                                                         !is_number (words[n - 2])))));
}

static void
parse_without_time (HvPerfHeading *self, const char *line, const Word *words, guint n_words)
{
  guint n = 0;

  /* A padded command may look like an address, and is followed by a padded number. */
  while (n < n_words && (words[n].width < ADDRESS_WIDTH || !is_address (words[n]) ||
                         (n == 0 && n_words > 1 && is_task (words[1]))))
    n++;

  guint event = find_event (words, n);
  gboolean has_period = ends_in_period (words, event);

  parse_task (self, words, event - (guint) has_period);
  self->rest = event > 0 ? words[event - 1].end : line;
  if (has_period)
    take_period (self, words[event - 1]);
  if (event < n)
    take_event (self, words[event]);
}

/* The last address, since that of the data may come first. */
static const char *
find_frame (const char *line, const char *rest)
{
  const char *found = NULL;
  const char *at = rest;
  Word word;

  if (next_word (line, &at, &word) && is_address (word) && g_str_has_suffix (at, ")"))
    found = word.start;
  for (at = rest; next_word (line, &at, &word);)
    if (word.width >= ADDRESS_WIDTH && is_address (word))
      found = word.start;
  return found;
}

HvPerfHeading
hv_perf_heading_parse (const char *line)
{
  HvPerfHeading self = {.command.start = "", .event.start = ""};
  Word words[MAX_WORDS];
  guint n = 0, time = 0;

  for (const char *at = line; n < MAX_WORDS && next_word (line, &at, &words[n]);)
    n++;
  while (time < n && !parse_time (words[time], &self.time))
    time++;
  self.has_time = time < n;
  if (self.has_time)
    parse_around_time (&self, words, time, n);
  else
    parse_without_time (&self, line, words, n);
  self.frame = find_frame (line, self.rest);
  return self;
}

gboolean
hv_perf_heading_is_record (const HvPerfHeading *self)
{
  return g_str_has_prefix (self->event.start, "PERF_RECORD_");
}

static gboolean
piece_is (HvLinePiece piece, const char *text)
{
  return piece.length == strlen (text) && memcmp (piece.start, text, piece.length) == 0;
}

/* Takes "+0x1f" off its end. */
static gboolean
cut_offset (HvLinePiece *piece, guint64 *offset)
{
  const char *plus = memrchr (piece->start, '+', piece->length);
  const char *at = plus != NULL ? plus + 1 : "";

  if (!g_str_has_prefix (at, "0x") || !hv_scan_hex (&at, offset) || at != piece->start + piece->length)
    return FALSE;
  piece->length = (gsize) (plus - piece->start);
  return TRUE;
}

/* Where " (MODULE)" begins, or `end`. Symbols and modules may both hold brackets. */
static const char *
find_module (const char *start, const char *end)
{
  int depth = 0;

  for (const char *at = end; end[-1] == ')' && --at > start;) {
    depth += (*at == ')') - (*at == '(');
    if (depth == 0)
      return at[-1] == ' ' ? at - 1 : end;
  }
  return end;
}

/* Where the fields begin that may follow a frame. */
static const char *
find_further_fields (const char *text)
{
  static const char *const starts[] = {" ilen: ", " insn: ", " ABI:", ") 0x", "\t"};
  const char *end = text + strlen (text);

  for (gsize i = 0; end[-1] != ')' && i < G_N_ELEMENTS (starts); i++) {
    const char *found = strstr (text, starts[i]);

    if (found != NULL)
      end = MIN (end, found + (*found == ')'));
  }
  while (end > text && end[-1] == ' ')
    end--;
  return end;
}

gboolean
hv_perf_frame_line_parse (const char *line, HvPerfFrameLine *frame)
{
  const char *at = line;
  guint64 module_offset;

  *frame = (HvPerfFrameLine){0};
  if (!hv_scan_hex (&at, &frame->address) || (*at != ' ' && *at != '\0'))
    return FALSE;

  const char *end = find_further_fields (at);
  const char *module = find_module (at, end);
  const char *symbol = MIN (hv_skip_blanks (at), module);

  frame->symbol = (HvLinePiece){symbol, (gsize) (module - symbol)};
  frame->module =
      module < end ? (HvLinePiece){module + 2, (gsize) (end - module) - 3} : (HvLinePiece){end, 0};
  frame->has_offset = cut_offset (&frame->symbol, &frame->offset);
  cut_offset (&frame->module, &module_offset);
  frame->is_inlined = piece_is (frame->module, "inlined");
  if (frame->is_inlined || piece_is (frame->module, "[unknown]"))
    frame->module.length = 0;
  if (piece_is (frame->symbol, "[unknown]"))
    frame->symbol.length = 0;
  return TRUE;
}

gboolean
hv_perf_line_is_loose_frame (const char *line)
{
  const char *at = line;
  Word word;

  return next_word (line, &at, &word) && is_address (word) && !g_str_has_suffix (at, ":") &&
         (word.width >= ADDRESS_WIDTH || g_str_has_suffix (at, ")"));
}

HvPerfPlaceLine
hv_perf_place_line_parse (const char *line)
{
  HvPerfPlaceLine self = {{hv_skip_blanks (line), 0}, 0, g_str_has_suffix (line, INLINED)};
  const char *colon = strrchr (self.file.start, ':');
  const char *at = colon != NULL ? colon + 1 : "";
  guint64 number;

  if (hv_scan_uint (&at, &number) && (*at == '\0' || *at == ' ') && number > 0 && number <= G_MAXUINT32 &&
      self.file.start[0] != '?') {
    self.file.length = (gsize) (colon - self.file.start);
    self.line = (guint32) number;
  }
  return self;
}
