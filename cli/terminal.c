#include "cli/terminal.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define REPLACEMENT 0xfffd

static gunichar
make_harmless (gunichar c)
{
  if (c == '\t' || c == '\n' || c == '\r' || c == 0x2028 || c == 0x2029)
    return ' ';
  if (g_unichar_iscntrl (c) || (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069))
    return REPLACEMENT;
  return c;
}

void
hv_append_harmless (GString *out, const char *text)
{
  while (*text != '\0') {
    gunichar c = g_utf8_get_char_validated (text, -1);
    gboolean valid = g_unichar_validate (c);

    g_string_append_unichar (out, valid ? make_harmless (c) : REPLACEMENT);
    text = valid ? g_utf8_next_char (text) : text + 1;
  }
}

static guint
get_char_width (const char *text)
{
  gunichar c = g_utf8_get_char (text);

  if (c < 0x80)
    return 1;
  if (g_unichar_iszerowidth (c))
    return 0;
  return g_unichar_iswide (c) ? 2 : 1;
}

guint
hv_text_get_width (const char *text)
{
  guint width = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    width += get_char_width (text);
  return width;
}

guint
hv_append_fitted (GString *out, const char *text, guint width)
{
  guint used = hv_text_get_width (text);
  const char *end = text;

  if (used <= width) {
    g_string_append (out, text);
    return used;
  }
  if (width == 0)
    return 0;
  for (used = 1; used + get_char_width (end) <= width; end = g_utf8_next_char (end))
    used += get_char_width (end);
  g_string_append (g_string_append_len (out, text, end - text), "…");
  return used;
}

void
hv_append_item (GString *out, const char *label, guint indent, guint width, const char *text)
{
  g_autoptr (GString) harmless = g_string_new (NULL);
  guint64 used = hv_text_get_width (label);

  g_string_append (out, label);
  hv_append_harmless (harmless, text);
  g_auto (GStrv) words = g_strsplit (harmless->str, " ", -1);
  for (GStrv word = words; *word != NULL; word++) {
    guint length = hv_text_get_width (*word);

    if (word != words) {
      gboolean fits = used + 1 + length <= width;

      g_string_append_printf (out, "%c%*s", fits ? ' ' : '\n', fits ? 0 : (int) indent, "");
      used = fits ? used + 1 : indent;
    }
    g_string_append (out, *word);
    used += length;
  }
  g_string_append_c (out, '\n');
}

void
hv_append_paragraph (GString *out, const char *text)
{
  hv_append_item (out, "", 0, hv_terminal_get_width (STDOUT_FILENO), text);
}

gboolean
hv_terminal_wants_colour (int fd)
{
  const char *no_colour = g_getenv ("NO_COLOR");

  return hv_terminal_is_capable (fd) && (no_colour == NULL || *no_colour == '\0');
}

guint
hv_terminal_get_width (int fd)
{
  const char *columns = g_getenv ("COLUMNS");
  struct winsize size;
  guint64 width;

  if (columns != NULL && g_ascii_string_to_unsigned (columns, 10, 1, G_MAXINT, &width, NULL))
    return (guint) width;
  return ioctl (fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : G_MAXUINT;
}

gboolean
hv_terminal_is_capable (int fd)
{
  return isatty (fd) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0;
}

HvBarText
hv_format_bar (double fraction)
{
  static const char *const blocks[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  long eighths = fraction > 0 ? lround (MIN (fraction, 1) * HV_BAR_WIDTH * 8) : 0;
  HvBarText bar = {""};

  for (long i = 0; i < HV_BAR_WIDTH; i++)
    g_strlcat (bar.text, blocks[CLAMP (eighths - 8 * i, 0, 8)], sizeof bar.text);
  return bar;
}

void
hv_say (const char *format, ...)
{
  g_autoptr (GString) line = g_string_new ("hpcview: ");
  va_list args;

  va_start (args, format);
  g_autofree char *message = g_strdup_vprintf (format, args);
  va_end (args);
  hv_append_harmless (line, message);
  fprintf (stderr, "%s\n", line->str);
}
