#include "views/common/code-view.h"

#include "views/common/widgets.h"

void
hv_code_view_register (void)
{
  static gboolean done;

  if (!done)
    gtk_source_init ();
  done = TRUE;
  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
}

static void
apply_theme (GtkSourceBuffer *buffer)
{
  gtk_source_buffer_set_style_scheme (
      buffer, gtk_source_style_scheme_manager_get_scheme (gtk_source_style_scheme_manager_get_default (),
                                                          hv_theme_is_dark () ? "Adwaita-dark" : "Adwaita"));
}

/* A text view may measure lines while it is drawn, and so resize the scroll bars. GTK warns about bars that
 * are drawn after that, so they are drawn before it, and beside it. */
static void
draw_scroll_bars_first (GtkWidget *view)
{
  GtkWidget *scroller = gtk_widget_get_parent (view);

  gtk_scrolled_window_set_overlay_scrolling (GTK_SCROLLED_WINDOW (scroller), FALSE);
  gtk_widget_insert_before (view, scroller, NULL);
}

/* A view and its gutter hold each other, and with that the text. The gutter must be empty when it goes. */
static void
dispose_when_alone (GtkSourceView *view)
{
  if (gtk_widget_get_parent (GTK_WIDGET (view)) != NULL)
    return;

  GtkSourceGutter *gutter = gtk_source_view_get_gutter (view, GTK_TEXT_WINDOW_LEFT);
  for (GtkWidget *child; (child = gtk_widget_get_first_child (GTK_WIDGET (gutter))) != NULL;)
    gtk_source_gutter_remove (gutter, GTK_SOURCE_GUTTER_RENDERER (child));
  g_object_run_dispose (G_OBJECT (view));
}

void
hv_code_view_set_up (GtkSourceView *view)
{
  GtkSourceBuffer *buffer = GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (GTK_TEXT_VIEW (view)));

  draw_scroll_bars_first (GTK_WIDGET (view));
  g_signal_connect (view, "notify::parent", G_CALLBACK (dispose_when_alone), NULL);
  apply_theme (buffer);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (apply_theme), buffer,
                           G_CONNECT_SWAPPED);
}

/* The library does not know many of the endings that HPC codes use, and takes `.h` for C. */
static const char *
find_language_id (const char *path)
{
  static const struct {
    const char *id;
    const char *endings[16];
  } languages[] = {
      {"fortran", {"f", "for", "ftn", "fpp", "f77", "f90", "f95", "f03", "f08", "f18", "cuf", "inc", "fh"}},
      {"cuda", {"cu", "cuh", "hip"}},
      {"cpp", {"cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx", "h++", "tcc", "txx", "ipp", "inl"}},
  };
  const char *dot = strrchr (path, '.');
  g_autofree char *ending = g_ascii_strdown (dot != NULL ? dot + 1 : "", -1);

  for (gsize i = 0; i < G_N_ELEMENTS (languages); i++)
    if (g_strv_contains (languages[i].endings, ending))
      return languages[i].id;
  /* The standard library's headers have no ending. */
  return g_str_has_suffix (path, ".C") || strstr (path, "/c++/") != NULL ? "cpp" : NULL;
}

void
hv_code_view_set_language (GtkSourceBuffer *buffer, const char *path)
{
  GtkSourceLanguageManager *manager = gtk_source_language_manager_get_default ();
  const char *id = find_language_id (path);

  gtk_source_buffer_set_language (
      buffer, id != NULL ? gtk_source_language_manager_get_language (manager, id)
                         : gtk_source_language_manager_guess_language (manager, path, NULL));
}
