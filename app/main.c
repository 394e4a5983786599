/* hpcview-window [PATH...]: what `hpcview [PATH...]` runs, so that no subcommand has to load GTK. */
#include "app/application.h"
#include "app/environment.h"

int
main (int argc, char **argv)
{
  int first = argc > 1 && g_str_equal (argv[1], "--") ? 2 : 1;

  g_set_prgname ("hpcview");
  hv_environment_prepare ();
  if (!gtk_init_check ()) {
    g_printerr ("hpcview: cannot open a window: there is no display. Log in with `ssh -X`, or use a "
                "subcommand such as `hpcview report`.\n");
    return 1;
  }
  return hv_application_run ((const char *const *) argv + first);
}
