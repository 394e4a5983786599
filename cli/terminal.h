/* Text for people. A file may hold anything, so whatever is printed passes through hv_append_harmless(). */
#pragma once

#include <glib.h>

/* Appends `text` with control characters, changes of writing direction and bad UTF-8 replaced. */
void hv_append_harmless (GString *out, const char *text);

/* These take harmless text. */
guint hv_text_get_width (const char *text);
/* Appends at most `width` columns of it, ending in an ellipsis when it is cut. Returns how many. */
guint hv_append_fitted (GString *out, const char *text, guint width);

/* Appends any text, made harmless, broken at blanks to the width of stdout, and ended by a newline. */
void hv_append_paragraph (GString *out, const char *text);
/* The same within `width`, after a label, and with the lines after the first indented. */
void hv_append_item (GString *out, const char *label, guint indent, guint width, const char *text);

/* $COLUMNS, or else the width of the terminal at `fd`; G_MAXUINT when there is neither. */
guint hv_terminal_get_width (int fd);
/* Whether `fd` is a terminal that knows escape sequences. */
gboolean hv_terminal_is_capable (int fd);
/* The same, unless $NO_COLOR is set. */
gboolean hv_terminal_wants_colour (int fd);

#define HV_BAR_WIDTH 10

typedef struct {
  char text[HV_BAR_WIDTH * 3 + 1];
} HvBarText;

/* Always HV_BAR_WIDTH columns. */
HvBarText hv_format_bar (double fraction);

/* One line on stderr, after "hpcview: ". */
void hv_say (const char *format, ...) G_GNUC_PRINTF (1, 2);
