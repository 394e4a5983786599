#include "cli/options.h"

#include "base/units.h"

#include <getopt.h>
#include <string.h>

/* getopt_long() names an option by its letter, or by this plus its index. */
#define FIRST_INDEX 256
#define OPERAND 1
#define HELP_COLUMN 30

struct _HvParser {
  const char *operand_names;
  const char *summary;
  int argc;
  char **argv;
  GArray *options;
  GPtrArray *operands;
  GPtrArray *given; /* pairs of an option's name and its value */
};

GQuark
hv_usage_error_quark (void)
{
  return g_quark_from_static_string ("hv-usage-error");
}

gboolean
hv_fail_usage (GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (HV_USAGE_ERROR, HV_USAGE_WRONG, format, args));
  va_end (args);
  return FALSE;
}

gboolean
hv_option_flag (const HvOption *option, G_GNUC_UNUSED const char *value, G_GNUC_UNUSED GError **error)
{
  *(gboolean *) option->target = TRUE;
  return TRUE;
}

gboolean
hv_option_text (const HvOption *option, const char *value, GError **error)
{
  *(const char **) option->target = value;
  return *value != '\0' || hv_fail_usage (error, "--%s needs a value", option->name);
}

gboolean
hv_option_list (const HvOption *option, const char *value, G_GNUC_UNUSED GError **error)
{
  GStrv *list = option->target;
  guint n = *list != NULL ? g_strv_length (*list) : 0;

  *list = g_renew (char *, *list, n + 2);
  (*list)[n] = g_strdup (value);
  (*list)[n + 1] = NULL;
  return TRUE;
}

gboolean
hv_option_count (const HvOption *option, const char *value, GError **error)
{
  guint64 count;

  if (!g_ascii_string_to_unsigned (value, 10, 0, G_MAXINT, &count, NULL))
    return hv_fail_usage (error, "--%s takes a whole number, not '%s'", option->name, value);
  *(guint *) option->target = (guint) count;
  return TRUE;
}

gboolean
hv_option_percent (const HvOption *option, const char *value, GError **error)
{
  char *end;
  double percent = g_ascii_strtod (value, &end);

  if (end == value || end[*end == '%'] != '\0' || !(percent >= 0 && percent <= 100))
    return hv_fail_usage (error, "--%s takes a number from 0 to 100, not '%s'", option->name, value);
  *(double *) option->target = percent;
  return TRUE;
}

gboolean
hv_option_time (const HvOption *option, const char *value, GError **error)
{
  g_autoptr (GError) fault = NULL;

  return hv_parse_time (value, option->target, &fault) ||
         hv_fail_usage (error, "--%s: %s", option->name, fault->message);
}

gboolean
hv_option_choice (const HvOption *option, const char *value, GError **error)
{
  g_auto (GStrv) choices = g_strsplit (option->argument, "|", -1);

  for (guint i = 0; choices[i] != NULL; i++)
    if (g_str_equal (choices[i], value)) {
      *(guint *) option->target = i;
      return TRUE;
    }
  return hv_fail_usage (error, "--%s takes %s, not '%s'", option->name, option->argument, value);
}

HvParser *
hv_parser_new (const char *operands, const char *summary, int argc, char **argv)
{
  HvParser *self = g_new (HvParser, 1);

  *self = (HvParser){
      operands,           summary,           argc, argv, g_array_new (FALSE, FALSE, sizeof (HvOption)),
      g_ptr_array_new (), g_ptr_array_new ()};
  return self;
}

void
hv_parser_free (HvParser *self)
{
  g_array_unref (self->options);
  g_ptr_array_unref (self->operands);
  g_ptr_array_unref (self->given);
  g_free (self);
}

void
hv_parser_add (HvParser *self, const HvOption *options)
{
  for (; options->name != NULL; options++)
    g_array_append_vals (self->options, options, 1);
}

static void
append_option_help (GString *out, const HvOption *option)
{
  gsize start = out->len;

  if (option->letter != 0)
    g_string_append_printf (out, "  -%c, --%s", option->letter, option->name);
  else
    g_string_append_printf (out, "      --%s", option->name);
  if (option->argument != NULL)
    g_string_append_printf (out, " %s", option->argument);

  int padding = HELP_COLUMN - (int) (out->len - start);
  if (padding < 2)
    g_string_append_c (out, '\n');
  g_string_append_printf (out, "%*s%s\n", padding < 2 ? HELP_COLUMN : padding, "", option->help);
}

static gboolean
takes_command (const HvParser *self)
{
  return g_str_equal (self->operand_names, HV_COMMAND_OPERANDS);
}

static gboolean
answer_help (const HvOption *option, G_GNUC_UNUSED const char *value, GError **error)
{
  const HvParser *self = option->target;
  g_autoptr (GString) out = g_string_new (NULL);

  g_string_printf (out,
                   takes_command (self) ? "Usage: hpcview %s [OPTION...] --%s%s\n%s.\n\n"
                                        : "Usage: hpcview %s%s%s [OPTION...]\n%s.\n\n",
                   self->argv[0], *self->operand_names != '\0' ? " " : "", self->operand_names,
                   self->summary);
  for (guint i = 0; i < self->options->len; i++)
    append_option_help (out, &g_array_index (self->options, HvOption, i));
  g_set_error_literal (error, HV_USAGE_ERROR, HV_USAGE_ANSWERED, out->str);
  return FALSE;
}

static gboolean
answer_version (G_GNUC_UNUSED const HvOption *option, G_GNUC_UNUSED const char *value, GError **error)
{
  g_set_error_literal (error, HV_USAGE_ERROR, HV_USAGE_ANSWERED, "hpcview " HV_VERSION "\n");
  return FALSE;
}

static const HvOption *
find_option (const HvParser *self, int code)
{
  for (guint i = 0; code != 0 && i < self->options->len; i++) {
    const HvOption *option = &g_array_index (self->options, HvOption, i);

    if (code == option->letter || code == FIRST_INDEX + (int) i)
      return option;
  }
  return NULL;
}

static gboolean
take_argument (HvParser *self, int code, GError **error)
{
  const HvOption *option = find_option (self, code == ':' || code == '?' ? optopt : code);

  if (code == OPERAND) {
    g_ptr_array_add (self->operands, optarg);
    return TRUE;
  }
  if (option == NULL && optopt != 0)
    return hv_fail_usage (error, "unknown option '-%c'", optopt);
  /* SQL may start with a comment, and no option has a line end in its name. */
  if (option == NULL && strchr (self->argv[optind - 1], '\n') != NULL) {
    g_ptr_array_add (self->operands, self->argv[optind - 1]);
    return TRUE;
  }
  if (option == NULL)
    return hv_fail_usage (error, "unknown option '%s'", self->argv[optind - 1]);
  if (code == ':' || code == '?')
    return hv_fail_usage (error, code == ':' ? "--%s needs a value" : "--%s takes no value", option->name);
  g_ptr_array_add (self->given, (gpointer) option->name);
  g_ptr_array_add (self->given, optarg);
  return option->store (option, optarg, error);
}

static gboolean
read_arguments (HvParser *self, GError **error)
{
  g_autofree struct option *long_options = g_new0 (struct option, self->options->len + 1);
  g_autoptr (GString) letters = g_string_new (takes_command (self) ? "+:" : "-:");

  for (guint i = 0; i < self->options->len; i++) {
    const HvOption *option = &g_array_index (self->options, HvOption, i);

    long_options[i] = (struct option){option->name, option->argument != NULL, NULL, FIRST_INDEX + (int) i};
    if (option->letter != 0)
      g_string_append_printf (letters, "%c%s", option->letter, option->argument != NULL ? ":" : "");
  }
  optind = 0; /* a command may run twice */
  for (int code; (code = getopt_long (self->argc, self->argv, letters->str, long_options, NULL)) != -1;)
    if (!take_argument (self, code, error))
      return FALSE;
  for (int i = optind; i < self->argc; i++)
    g_ptr_array_add (self->operands, self->argv[i]);
  return TRUE;
}

static gboolean
check_operands (const HvParser *self, GError **error)
{
  g_auto (GStrv) names = g_strsplit (self->operand_names, " ", -1);
  guint n_names = g_strv_length (names);

  if (self->operands->len < n_names) {
    const char *name = names[self->operands->len];

    return hv_fail_usage (error, "%.*s is missing", (int) strcspn (name, "."), name);
  }
  if (self->operands->len > n_names && strstr (self->operand_names, "...") == NULL)
    return hv_fail_usage (error, "unexpected argument '%s'", (const char *) self->operands->pdata[n_names]);
  return TRUE;
}

const char *const *
hv_parser_run (HvParser *self, GError **error)
{
  const HvOption options[] = {
      {"help", 'h', NULL, answer_help, self, "show this help"},
      {"version", 0, NULL, answer_version, NULL, "show the version"},
      {NULL},
  };

  hv_parser_add (self, options);
  if (!read_arguments (self, error) || !check_operands (self, error))
    return NULL;
  g_ptr_array_add (self->operands, NULL);
  return (const char *const *) self->operands->pdata;
}

const char *
hv_parser_next_value (HvParser *self, const char *suffix, guint *position)
{
  while (*position < self->given->len) {
    *position += 2;
    if (g_str_has_suffix (self->given->pdata[*position - 2], suffix))
      return self->given->pdata[*position - 1];
  }
  return NULL;
}
