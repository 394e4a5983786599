#include "remote/address.h"

#include "base/error.h"
#include "loader/comparison.h"

#include <string.h>

#define SCHEME "ssh://"
/* Names get only characters that no shell takes for its own, since ssh puts them into a ProxyCommand. None
 * starts with a dash, as an option would. */
#define PATTERN                                                                                              \
  "^" SCHEME "(?:(?<user>\\w[\\w.@+-]*)@)?(?:(?<name>\\w[\\w.+-]*)|\\[(?<ip>[[:xdigit:]:.]+(?:%\\w+)?)\\])"  \
  "(?::(?<port>\\d{0,5}))?(?<path>/.*)\\z"

gboolean
hv_path_is_remote (const char *path)
{
  return g_str_has_prefix (path, SCHEME);
}

char *
hv_path_dup_canonical (const char *path)
{
  return hv_path_is_remote (path) ? g_strdup (path) : g_canonicalize_filename (path, NULL);
}

/* NULL when it is empty. */
static char *
dup_group (const GMatchInfo *match, const char *name)
{
  g_autofree char *text = g_match_info_fetch_named (match, name);

  return text != NULL && *text != '\0' ? g_steal_pointer (&text) : NULL;
}

HvAddress *
hv_address_parse (const char *text, GError **error)
{
  g_autoptr (GRegex) pattern = g_regex_new (PATTERN, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  gboolean matches = g_regex_match (pattern, text, 0, &match);
  g_autofree char *digits = matches ? dup_group (match, "port") : NULL;
  guint64 port = 0;

  if (!matches || (digits != NULL && !g_ascii_string_to_unsigned (digits, 10, 1, G_MAXUINT16, &port, NULL))) {
    hv_fail (error, HV_ERROR_INVALID, "%s: not an address like ssh://[USER@]HOST[:PORT]/PATH", text);
    return NULL;
  }

  HvAddress *self = g_new (HvAddress, 1);
  g_autofree char *path = dup_group (match, "path");
  char *name = dup_group (match, "name");
  *self = (HvAddress){dup_group (match, "user"), name != NULL ? name : dup_group (match, "ip"), (guint) port,
                      g_strdup (g_str_has_prefix (path, "/~/") ? path + 1 : path)};
  return self;
}

void
hv_address_free (HvAddress *self)
{
  g_free (self->user);
  g_free (self->host);
  g_free (self->path);
  g_free (self);
}

char *
hv_address_dup_login (const HvAddress *self)
{
  GString *text = g_string_new (NULL);

  if (self->user != NULL)
    g_string_append_printf (text, "%s@", self->user);
  g_string_append_printf (text, strchr (self->host, ':') != NULL ? "[%s]" : "%s", self->host);
  if (self->port != 0)
    g_string_append_printf (text, ":%u", self->port);
  return g_string_free (text, FALSE);
}

char *
hv_address_dup_sibling (const HvAddress *self, const char *path)
{
  g_autofree char *login = hv_address_dup_login (self);

  return g_strconcat (SCHEME, login, *path == '/' ? "" : *path == '~' ? "/" : "/~/", path, NULL);
}

/* The login shell may be sh, csh or fish. Between single quotes, csh still acts on ! and fish on a backslash,
 * so those stand outside, where all take a backslash alike. The shell may expand a leading ~/. */
static void
append_word (GString *command, const char *word)
{
  gsize home = g_str_has_prefix (word, "~/") ? 2 : 0;

  g_string_append_printf (command, "%s%.*s'", command->len > 0 ? " " : "", (int) home, word);
  for (const char *at = word + home; *at != '\0'; at++)
    g_string_append_printf (command, strchr ("'\\!", *at) != NULL ? "'\\%c'" : "%c", *at);
  g_string_append_c (command, '\'');
}

static void
append_options (GString *command, const char *option, const char *const *values)
{
  for (; values != NULL && *values != NULL; values++) {
    g_string_append_printf (command, " %s", option);
    append_word (command, *values);
  }
}

static const char *
choose (const char *given, const char *variable, const char *otherwise)
{
  const char *setting = given != NULL && *given != '\0' ? given : g_getenv (variable);

  return setting != NULL && *setting != '\0' ? setting : otherwise;
}

static char *
dup_remote_command (const HvAddress *self, const HvRemoteOptions *options)
{
  GString *command = g_string_new (NULL);
  g_autoptr (GString) path = g_string_new (self->path);

  append_word (command, choose (options->program, "HPCVIEW_REMOTE_PROGRAM", "hpcview"));
  g_string_append (command, " serve --stdio");
  append_options (command, "-I", options->load.include_dirs);
  append_options (command, "-R", options->load.replacements);
  append_options (command, "-S", options->load.structure_files);
  if (options->n_threads > 0)
    g_string_append_printf (command, " -j %u", options->n_threads);
  /* The shell expands only the first run of a comparison, but it starts in the home folder. */
  g_string_replace (path, HV_COMPARISON_SEPARATOR "~/", HV_COMPARISON_SEPARATOR "./", 0);
  append_word (command, path->str);
  return g_string_free (command, FALSE);
}

GStrv
hv_address_dup_command (const HvAddress *self, const HvRemoteOptions *options, GError **error)
{
  const char *ssh = choose (options->ssh, "HPCVIEW_SSH", "ssh");
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *port = g_strdup_printf ("%u", self->port);
  g_autofree char *command = dup_remote_command (self, options);
  g_auto (GStrv) given = NULL;

  if (!g_shell_parse_argv (ssh, NULL, &given, NULL)) {
    hv_fail (error, HV_ERROR_INVALID, "the ssh command '%s' is empty or has an open quote", ssh);
    return NULL;
  }
  g_strv_builder_addv (words, (const char **) given);
  /* What a user's configuration may ask for in a login, and would spoil the stream or open a port. Without
   * the probes, a dead network would go unnoticed for hours. */
  g_strv_builder_add_many (words, "-T", "-x", "-oClearAllForwardings=yes", "-oRemoteCommand=none",
                           "-oPermitLocalCommand=no", "-oServerAliveInterval=10", NULL);
  if (self->port != 0)
    g_strv_builder_add_many (words, "-p", port, NULL);
  if (self->user != NULL)
    g_strv_builder_add_many (words, "-l", self->user, NULL);
  g_strv_builder_add_many (words, "--", self->host, command, NULL);
  return g_strv_builder_end (words);
}
