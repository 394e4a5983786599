#include "cli/render.h"

#include "base/error.h"
#include "cli/commands.h"
#include "cli/groups.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "views/chart/image.h"

#define DEFAULT_WIDTH 1200
#define DEFAULT_HEIGHT 700

static const HvRenderFamily *const families[] = {
    &hv_render_profile,
    &hv_render_threads,
    &hv_render_timeline,
    &hv_render_statistics,
};

#define N_FAMILIES G_N_ELEMENTS (families)

typedef struct {
  guint view;
  const char *output;
  const char *size;
  const char *baseline;
  gboolean dark;
  HvRenderJob job;

  GString *names;          /* of all views, each after a bar */
  GStrv views;             /* the same, split */
  guint ends[N_FAMILIES];  /* of each family's views among them */
  guint8 *own[N_FAMILIES]; /* each family's options */
} Options;

static void
options_clear (Options *self)
{
  g_string_free (self->names, TRUE);
  g_strfreev (self->views);
  g_strfreev (self->job.groups);
  g_clear_pointer (&self->job.grouping, hv_grouping_unref);
  for (gsize i = 0; i < N_FAMILIES; i++)
    g_free (self->own[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

static gboolean
parse_size (const char *text, int *width, int *height, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (text, "x", -1);
  guint64 numbers[2];

  for (guint i = 0; i < 2; i++)
    if (g_strv_length (sides) != 2 ||
        !g_ascii_string_to_unsigned (sides[i], 10, HV_IMAGE_MIN_SIZE, HV_IMAGE_MAX_SIZE, &numbers[i], NULL))
      return hv_fail_usage (error, "--size takes a width and a height from %d to %d, like 1200x700, not '%s'",
                            HV_IMAGE_MIN_SIZE, HV_IMAGE_MAX_SIZE, text);
  *width = (int) numbers[0];
  *height = (int) numbers[1];
  return TRUE;
}

static gsize
find_family (const Options *options)
{
  gsize family = 0;

  while (family + 1 < N_FAMILIES && options->view >= options->ends[family])
    family++;
  return family;
}

static gboolean
check_families (const Options *options, GError **error)
{
  gsize chosen = find_family (options);

  for (gsize i = 0; i < N_FAMILIES; i++)
    for (gsize k = 0; i != chosen && k < families[i]->options_size; k++)
      if (options->own[i][k] != 0) {
        g_autoptr (GString) names = g_string_new (NULL);

        families[i]->list_views (names);
        return hv_fail_usage (error, "an option is for --view %s, not for %s", names->str + 1,
                              options->job.view);
      }
  return families[chosen]->check (&options->job, options->own[chosen], error);
}

static gboolean
check_options (Options *options, GError **error)
{
  g_autoptr (GError) cause = NULL;
  int width = DEFAULT_WIDTH;
  int height = DEFAULT_HEIGHT;

  if (options->output == NULL)
    return hv_fail_usage (error, "-o must name the picture to write");
  if (options->size != NULL && !parse_size (options->size, &width, &height, error))
    return FALSE;
  if (!hv_image_check (options->output, width, height, &cause))
    return hv_fail_usage (error, "%s", cause->message);

  options->job.view = options->views[options->view];
  if (options->baseline != NULL && !g_str_equal (options->job.view, "flame"))
    return hv_fail_usage (error, "--baseline is for --view flame");
  options->job.viewport = (HvViewport){width, height};
  options->job.is_sized = options->size != NULL;
  options->job.theme = hv_theme_get (options->dark);
  return check_families (options, error);
}

static void
list_views (Options *options)
{
  options->names = g_string_new (NULL);
  for (gsize i = 0; i < N_FAMILIES; i++) {
    families[i]->list_views (options->names);
    g_strfreev (options->views);
    options->views = g_strsplit (options->names->str + 1, "|", -1);
    options->ends[i] = g_strv_length (options->views);
  }
}

static void
add_options (HvParser *parser, Options *options)
{
  const HvOption table[] = {
      {"view", 0, options->names->str + 1, hv_option_choice, &options->view, "what to draw (default: flame)"},
      {"output", 'o', "FILE", hv_option_text, &options->output, "the picture: a .png, .svg or .pdf file"},
      {"size", 0, "WxH", hv_option_text, &options->size,
       "in pixels (default: 1200x700, or as high as the rows need)"},
      {"metric", 'm', "NAME", hv_option_text, &options->job.metric, "show this metric"},
      {"search", 0, "TEXT", hv_option_text, &options->job.search,
       "flame, timelines: highlight the functions whose names hold this"},
      {"group", 0, "NAME=PATTERN", hv_option_group, &options->job.groups,
       "timelines, summaries: put matching functions into this group"},
      {"baseline", 0, "PATH", hv_option_text, &options->baseline, "flame: show what changed since this run"},
      {"dark", 0, NULL, hv_option_flag, &options->dark, "use the dark theme"},
      {NULL},
  };

  hv_parser_add (parser, table);
  for (gsize i = 0; i < N_FAMILIES; i++) {
    options->own[i] = g_malloc0 (families[i]->options_size);
    families[i]->add_options (parser, options->own[i]);
  }
}

static gboolean
write_picture (const Options *options, const char *path, GError **error)
{
  const HvRenderJob *job = &options->job;
  gsize family = find_family (options);
  g_autoptr (HvChart) chart = families[family]->make (job, options->own[family], error);

  if (chart == NULL) {
    if (g_error_matches (*error, HV_ERROR, HV_ERROR_INVALID))
      g_prefix_error (error, "%s: ", path);
    return FALSE;
  }
  if (chart->extent > chart->body.height)
    hv_say ("warning: the picture cuts off the last rows; a taller --size shows more");

  double height = job->is_sized ? job->viewport.height : MAX (chart->viewport.height, HV_IMAGE_MIN_SIZE);
  return !g_cancellable_set_error_if_cancelled (job->cancellable, error) &&
         hv_image_write (options->output, (int) job->viewport.width, (int) height, job->theme, hv_chart_draw,
                         chart, error);
}

static HvProfile *
open_profile (Options *options, HvInput *input, const char *path, GError **error)
{
  if (options->baseline == NULL) {
    g_autoptr (HvDb) db = hv_input_open (input, path, error);

    return db != NULL ? hv_input_make_profile (input, db, error) : NULL;
  }

  /* The comparison has only that metric, and opens with its difference. */
  const char *const metrics[] = {g_steal_pointer (&options->job.metric), NULL};
  g_autoptr (HvDb) db =
      hv_input_compare (input, (const char *[]){options->baseline, path, NULL}, metrics, NULL, error);
  return db != NULL ? hv_profile_new (db, NULL, error) : NULL;
}

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  g_auto (Options) options = {.job.cancellable = cancellable};

  list_views (&options);
  add_options (parser, &options);
  g_autoptr (HvInput) input = hv_input_new (parser, HV_INPUT_ALL | HV_INPUT_REMOTE, cancellable);
  const char *const *operands = hv_parser_run (parser, error);
  if (operands == NULL || !check_options (&options, error))
    return FALSE;

  /* Pango starts to read the system's list of fonts, on a thread of its own, while the run is opened. */
  pango_cairo_font_map_get_default ();

  g_autoptr (HvProfile) profile = open_profile (&options, input, operands[0], error);
  if (profile == NULL)
    return FALSE;
  options.job.profile = profile;
  if (options.job.groups != NULL)
    options.job.grouping = hv_groups_apply (options.job.groups, hv_profile_get_db (profile));
  return write_picture (&options, operands[0], error);
}

const HvCommand hv_render_command = {"render", "PATH", "Draw a chart into a PNG, SVG or PDF file", run};
