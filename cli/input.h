/* The options that subcommands share, and what they lead to: an open database, or a profile within a scope.
 *
 *   g_autoptr (HvInput) input = hv_input_new (parser, HV_INPUT_DERIVE | HV_INPUT_LOCATIONS, cancellable);
 *   const char *const *operands = hv_parser_run (parser, error);
 *   g_autoptr (HvDb) db = operands != NULL ? hv_input_open (input, operands[0], error) : NULL;
 */
#pragma once

#include "base/team.h"
#include "cli/options.h"
#include "db/profile/profile.h"
#include "remote/address.h"

/* -j, -S, -I and -R are always there. */
typedef enum {
  HV_INPUT_PLAIN = 0,
  HV_INPUT_DERIVE = 1 << 0,    /* --derive */
  HV_INPUT_LOCATIONS = 1 << 1, /* --ranks, --threads */
  HV_INPUT_FILTERS = 1 << 2,   /* --fold, --fold-children, --drop, --fold-recursion */
  HV_INPUT_RANGE = 1 << 3,     /* --from, --to */
  HV_INPUT_ALL = HV_INPUT_DERIVE | HV_INPUT_LOCATIONS | HV_INPUT_FILTERS | HV_INPUT_RANGE,
  HV_INPUT_NO_WARNINGS = 1 << 4, /* the command shows the notes itself */
  HV_INPUT_REMOTE = 1 << 5,      /* --ssh, --remote-program; the command reads only through procedures */
} HvInputOptions;

typedef struct _HvInput HvInput;

/* Adds its options to the parser. */
HvInput *hv_input_new (HvParser *parser, HvInputOptions options, GCancellable *cancellable);
void hv_input_free (HvInput *self);
/* Borrowed. */
HvRemoteOptions hv_input_get_options (HvInput *self);
/* Has the team share an import, and adds the options for that. */
void hv_input_set_team (HvInput *self, HvTeam *team);

/* These show progress, and tell on stderr of runs not taken and of the import's warnings. */

/* Has the derived metrics last. Its trace is analysed if one of those, or one named by --metric or
 * --...-metric, needs that. */
HvDb *hv_input_open (HvInput *self, const char *path, GError **error);
/* The same with the results of analysing its trace. */
HvDb *hv_input_open_analysed (HvInput *self, const char *path, GError **error);
/* Adds --analyze, which makes an import store them. */
void hv_input_offer_analysis (HvInput *self);
gboolean hv_input_import (HvInput *self, const char *const *paths, const char *output, GError **error);
/* The comparison of the NULL-ended runs, each within the chosen locations, range and filters. It has the
 * NULL-ended `metrics` or the default one; when it is kept in `output`, all the others too. */
HvDb *hv_input_compare (HvInput *self, const char *const *paths, const char *const *metrics,
                        const char *output, GError **error);

/* The database's profile within the chosen locations, range and filters. */
HvProfile *hv_input_make_profile (HvInput *self, HvDb *db, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvInput, hv_input_free)
