/* hpcview-window [PATH...]: what `hpcview [PATH...]` runs, so that no subcommand has to load GTK. */
#include "app/application.h"
#include "app/environment.h"
#include "app/options.h"

int
main (G_GNUC_UNUSED int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  g_set_prgname ("hpcview");
  hv_environment_prepare ();
  if (!hv_window_options_parse (argv, &error)) {
    g_printerr ("hpcview: %s\n", error->message);
    return 2;
  }
  if (!gtk_init_check ()) {
    g_printerr ("hpcview: cannot open a window: there is no display. Log in with `ssh -X`, or use a "
                "subcommand such as `hpcview report`.\n");
    return 1;
  }
  return hv_application_run (hv_window_options_get ()->paths);
}
