/* Parses a subcommand's arguments from tables of options, and writes its --help from the same tables. Unlike
 * GOption it takes "-j4", and no value passes through the locale's character set. */
#pragma once

#include <glib.h>

#define HV_USAGE_ERROR (hv_usage_error_quark ())

typedef enum {
  HV_USAGE_WRONG,    /* exit status 2 */
  HV_USAGE_ANSWERED, /* the message is the answer to --help or --version */
  HV_USAGE_LIMIT,    /* the work is done, but a figure is past a limit that the user set; exit status 3 */
} HvUsageError;

GQuark hv_usage_error_quark (void);
gboolean hv_fail_usage (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

typedef struct _HvOption HvOption;

/* Stores `value`, which lives as long as the program, in the option's target. */
typedef gboolean (*HvOptionFunc) (const HvOption *option, const char *value, GError **error);

struct _HvOption {
  const char *name; /* NULL ends a table */
  char letter;
  const char *argument; /* as the help shows it; NULL when it takes none */
  HvOptionFunc store;
  gpointer target;
  const char *help;
};

/* The target is a gboolean. */
gboolean hv_option_flag (const HvOption *option, const char *value, GError **error);
/* A const char *. */
gboolean hv_option_text (const HvOption *option, const char *value, GError **error);
/* A GStrv, which gets a copy of each value; NULL while there is none. */
gboolean hv_option_list (const HvOption *option, const char *value, GError **error);
/* A guint. */
gboolean hv_option_count (const HvOption *option, const char *value, GError **error);
/* A double from 0 to 100. */
gboolean hv_option_percent (const HvOption *option, const char *value, GError **error);
/* A gint64 of nanoseconds. */
gboolean hv_option_time (const HvOption *option, const char *value, GError **error);
/* A guint or an enum, which gets the value's index in `argument`, a list like "table|csv|json". */
gboolean hv_option_choice (const HvOption *option, const char *value, GError **error);

typedef struct _HvParser HvParser;

/* Operands that are another program's command line: our options end where it begins. */
#define HV_COMMAND_OPERANDS "COMMAND..."

/* `argv` starts with the subcommand's name. */
HvParser *hv_parser_new (const char *operands, const char *summary, int argc, char **argv);
void hv_parser_free (HvParser *self);
/* Copies a table. */
void hv_parser_add (HvParser *self, const HvOption *options);
/* Stores the options and returns the NULL-ended operands, which the parser owns. There must be one for each
 * word of `operands`; a word like "PATH..." takes any more. */
const char *const *hv_parser_run (HvParser *self, GError **error);
/* After that, each value of the options whose names end in `suffix`, and then NULL. `position` starts as 0.
 */
const char *hv_parser_next_value (HvParser *self, const char *suffix, guint *position);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvParser, hv_parser_free)
