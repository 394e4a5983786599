#include "importers/tau/names.h"

#include "importers/common/scan.h"

#include <string.h>

typedef struct {
  char *name;
  char *file;
  guint64 lines[2];
} Frame;

static void
frame_clear (Frame *self)
{
  g_free (self->name);
  g_free (self->file);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Frame, frame_clear)

gboolean
hv_tau_has_group (const char *groups, const char *group)
{
  for (const char *at = groups; (at = strstr (at, group)) != NULL; at++)
    if ((at == groups || strchr ("| ", at[-1]) != NULL) && strchr ("| ", at[strlen (group)]) != NULL)
      return TRUE;
  return FALSE;
}

/* "{LINE}" or "{LINE,COLUMN}". */
static gboolean
scan_line (const char **at, guint64 *line)
{
  if (!hv_scan_word (at, "{"))
    return FALSE;
  hv_scan_uint (at, line);
  *at += strspn (*at, "0123456789,- ");
  return hv_scan_word (at, "}");
}

/* Takes "[{FILE} {LINE,COLUMN}-{LINE,COLUMN}]" out of the name. */
static void
cut_place (Frame *self, GString *name)
{
  const char *start = g_strrstr (name->str, "[{");
  const char *close = start != NULL ? strchr (start, '}') : NULL;
  const char *at = close != NULL ? close + 1 : NULL;
  guint64 lines[2] = {0};

  if (at == NULL || !scan_line (&at, &lines[0]) || (hv_scan_word (&at, "-") && !scan_line (&at, &lines[1])) ||
      !hv_scan_word (&at, "]"))
    return;
  self->file = g_strndup (start + 2, (gsize) (close - start - 2));
  memcpy (self->lines, lines, sizeof lines);
  g_string_erase (name, start - name->str, at - start);
}

static char *
squeeze_blanks (char *text)
{
  char *out = text;

  for (const char *at = text; *at != '\0'; at++)
    if (*at != ' ' || (out > text && out[-1] != ' '))
      *out++ = *at;
  *out = '\0';
  return g_strchomp (text);
}

static Frame
parse_frame (const char *text)
{
  GString *name = g_string_new (text);
  Frame frame = {0};

  g_string_replace (name, "[THROTTLED]", "", 0);
  cut_place (&frame, name);
  frame.name = squeeze_blanks (g_string_free (name, FALSE));
  if (*frame.name == '\0') {
    g_free (frame.name);
    frame.name = squeeze_blanks (g_strdup (*hv_skip_blanks (text) != '\0' ? text : "<unnamed>"));
  }
  return frame;
}

/* Timers are named like "MPI_Send()" or "ssize_t read(int, void *, size_t) C". */
static HvGroup
guess_group (const char *name, const char *groups)
{
  g_autofree char *declaration = g_strndup (name, strcspn (name, "("));
  const char *blank = strrchr (g_strchomp (declaration), ' ');
  g_autofree char *lower = g_ascii_strdown (name, -1);

  if (hv_tau_has_group (groups, "TAU_IO"))
    return HV_GROUP_IO;
  if ((strstr (lower, "openmp") != NULL || g_str_has_prefix (lower, "omp_")) &&
      (strstr (lower, "barrier") != NULL || strstr (lower, "wait") != NULL || strstr (lower, "idle") != NULL))
    return HV_GROUP_OPENMP;
  return hv_group_guess (blank != NULL && strchr (name, '(') != NULL ? blank + 1 : declaration, NULL, NULL,
                         NULL);
}

HvFunction
hv_tau_parse_frame (HvWriter *writer, const char *text, const char *groups)
{
  g_auto (Frame) frame = parse_frame (text);
  gboolean has_file =
      frame.file != NULL && !g_str_equal (frame.file, "(unknown)") && !g_str_equal (frame.file, "UNKNOWN");

  return (HvFunction){.name = hv_writer_intern (writer, frame.name),
                      .file = has_file ? hv_writer_intern (writer, frame.file) : 0,
                      .line = (guint32) MIN (frame.lines[0], G_MAXINT32),
                      .end_line = (guint32) MIN (frame.lines[1], G_MAXINT32),
                      .group = guess_group (frame.name, groups)};
}

char *
hv_tau_dup_short_path (const char *path)
{
  g_auto (GStrv) steps = g_strsplit (path, HV_TAU_ARROW, -1);

  for (guint i = 0; steps[i] != NULL; i++) {
    g_auto (Frame) frame = parse_frame (steps[i]);

    g_free (steps[i]);
    steps[i] = g_steal_pointer (&frame.name);
  }
  return g_strjoinv (HV_TAU_ARROW, steps);
}
