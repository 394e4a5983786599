#include "app/environment.h"

#include "app/memory.h"
#include "base/own-part.h"

#include <gtk/gtk.h>
#include <locale.h>
#include <unistd.h>

static GStrv original;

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
  original = g_get_environ ();
  hv_memory_prepare ();
  choose_renderer ();
  do_without_missing_bus ();
  set_locale ();
}

char **
hv_environment_get_original (void)
{
  return original;
}

char *
hv_environment_find_example (void)
{
  return hv_find_own_part ("the example", HV_EXAMPLE_FROM_INSTALLED, HV_EXAMPLE_FROM_BUILT, NULL);
}

char *
hv_environment_find_command (void)
{
  return hv_find_own_part ("the command", HV_COMMAND_FROM_INSTALLED, "../cli/hpcview", NULL);
}
