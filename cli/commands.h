/* The subcommands: one file each, and one line in the table of cli/main.c. */
#pragma once

#include "cli/options.h"

#include <gio/gio.h>

typedef struct {
  const char *name;
  const char *operands; /* like "PATH SQL" */
  const char *summary;
  /* Adds its options to the parser, runs that, and does its work. */
  gboolean (*run) (HvParser *parser, GCancellable *cancellable, GError **error);
} HvCommand;

extern const HvCommand hv_import_command;
extern const HvCommand hv_info_command;
extern const HvCommand hv_query_command;
extern const HvCommand hv_report_command;
extern const HvCommand hv_export_command;
extern const HvCommand hv_render_command;
extern const HvCommand hv_record_command;
extern const HvCommand hv_diff_command;
extern const HvCommand hv_analyze_command;
extern const HvCommand hv_score_command;
extern const HvCommand hv_cache_command;
extern const HvCommand hv_serve_command;
