#include "app/environment.h"

#include "app/memory.h"

#include <gtk/gtk.h>
#include <locale.h>
#include <unistd.h>

static gboolean
display_is_local (void)
{
  const char *display = g_getenv ("DISPLAY");

  if (g_getenv ("SSH_CONNECTION") != NULL || g_getenv ("VNCDESKTOP") != NULL)
    return FALSE;
  return g_getenv ("WAYLAND_DISPLAY") != NULL || (display != NULL && display[0] == ':');
}

static gboolean
has_gpu (void)
{
  g_autoptr (GDir) devices = g_dir_open ("/dev/dri", 0, NULL);

  for (const char *name; devices != NULL && (name = g_dir_read_name (devices)) != NULL;) {
    g_autofree char *path = g_build_filename ("/dev/dri", name, NULL);

    if (g_str_has_prefix (name, "renderD") && access (path, R_OK | W_OK) == 0)
      return TRUE;
  }
  return FALSE;
}

/* OpenGL in software is five times slower than Cairo, and sends the whole window for every frame. */
static void
choose_renderer (void)
{
  if (g_getenv ("GSK_RENDERER") != NULL || (display_is_local () && has_gpu ()))
    return;
  g_setenv ("GSK_RENDERER", "cairo", TRUE);
  if (gtk_get_minor_version () >= 16)
    g_setenv ("GDK_DISABLE", "gl,vulkan", FALSE);
  else
    g_setenv ("GDK_DEBUG", "gl-disable", FALSE);
}

static void
do_without_missing_bus (void)
{
  g_autofree char *bus = g_build_filename (g_get_user_runtime_dir (), "bus", NULL);

  if (g_getenv ("DBUS_SESSION_BUS_ADDRESS") != NULL || g_file_test (bus, G_FILE_TEST_EXISTS))
    return;
  /* Otherwise GIO launches a bus daemon, which outlives us and keeps an ssh session from closing. */
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", "disabled:", TRUE);
  g_setenv ("GTK_A11Y", "none", FALSE);
  g_setenv ("GSETTINGS_BACKEND", "memory", FALSE);
  g_setenv ("GIO_USE_VFS", "local", FALSE);
}

static void
set_locale (void)
{
  /* ssh passes on the laptop's locale, which the cluster may not have. */
  if (setlocale (LC_ALL, "") == NULL)
    (void) setlocale (LC_ALL, "C.UTF-8");
  (void) setlocale (LC_NUMERIC, "C");
  gtk_disable_setlocale ();
}

void
hv_environment_prepare (void)
{
  hv_memory_prepare ();
  choose_renderer ();
  do_without_missing_bus ();
  set_locale ();
}

static char *
find_from_here (const char *installed, const char *built, GFileTest test)
{
  const char *const places[] = {installed, built};
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = program != NULL ? g_path_get_dirname (program) : NULL;

  for (guint i = 0; folder != NULL && i < G_N_ELEMENTS (places); i++) {
    g_autofree char *path = g_canonicalize_filename (places[i], folder);

    if (g_file_test (path, test))
      return g_steal_pointer (&path);
  }
  return NULL;
}

char *
hv_environment_find_example (void)
{
  return find_from_here (HV_EXAMPLE_FROM_INSTALLED, HV_EXAMPLE_FROM_BUILT, G_FILE_TEST_IS_DIR);
}

char *
hv_environment_find_command (void)
{
  return find_from_here (HV_COMMAND_FROM_INSTALLED, "../cli/hpcview", G_FILE_TEST_IS_REGULAR);
}
