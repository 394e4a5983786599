/* hpcview [-I DIR]... [-R OLD=NEW]... [-j N] [--page NAME] [--ssh COMMAND] [--remote-program PATH] [PATH...]
 */
#pragma once

#include "loader/loader.h"

typedef struct {
  const char *const *paths;
  HvLoadOptions load;
  guint n_threads;  /* 0: all cores */
  const char *page; /* these three may be NULL */
  const char *ssh;
  const char *remote_program;
} HvWindowOptions;

gboolean hv_window_options_parse (char **argv, GError **error);
/* They hold for every run that is opened, and do not change. */
const HvWindowOptions *hv_window_options_get (void);
