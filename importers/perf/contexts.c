#include "importers/perf/contexts.h"

#include "importers/binary/demangle.h"

#include <string.h>

typedef struct {
  const HvPerfProfile *profile;
  HvWriter *writer;
  HvFunctionId *functions; /* by frame, the last that was defined for it */
  HvStringId *modules;     /* by frame, the module of that */
} Maker;

static const HvPerfFrame *
get_frame (const Maker *self, guint32 step)
{
  return &g_array_index (self->profile->frames, HvPerfFrame, self->profile->steps.steps[step].address);
}

/* Names stay as perf's own reports have them, unless perf left them mangled. */
static char *
dup_name (const Maker *self, const HvPerfFrame *frame)
{
  const char *symbol = frame->symbol;

  if (symbol == NULL) {
    g_autofree char *module = g_path_get_basename (frame->module != NULL ? frame->module->path : "unknown");

    return *module == '[' ? g_steal_pointer (&module) : g_strdup_printf ("[%s]", module);
  }
  if (!self->profile->has_link_names && !g_str_has_prefix (symbol, "_Z") && !g_str_has_prefix (symbol, "_R"))
    return g_strdup (symbol);

  gsize length = strcspn (symbol, "@");
  g_autofree char *bare = g_strndup (symbol, length);
  g_autofree char *demangled = hv_demangle (bare);
  return g_strconcat (demangled, g_str_equal (symbol + length, "@plt") ? "@plt" : "", NULL);
}

static HvFunctionId
define_function (const Maker *self, const char *name, const HvSite *site, HvStringId module)
{
  HvWriter *writer = self->writer;
  HvFunction function = {.name = hv_writer_intern (writer, name), .module = module};

  if (site != NULL) {
    function.file = hv_writer_intern (writer, site->file);
    function.line = site->line;
  }
  function.group = hv_group_guess (name, hv_writer_get_string (writer, module), NULL, NULL);
  return hv_writer_add_function (writer, &function);
}

static HvFunctionId
find_function (const Maker *self, guint32 step, const HvSite *site, HvStringId module)
{
  guint64 frame = self->profile->steps.steps[step].address;

  if (self->functions[frame] == HV_NONE || self->modules[frame] != module) {
    g_autofree char *name = dup_name (self, get_frame (self, step));

    self->functions[frame] = define_function (self, name, site, module);
    self->modules[frame] = module;
  }
  return self->functions[frame];
}

static void
descend (const Maker *self, HvPerfPlace *place, HvContextSpec spec, guint32 step)
{
  spec.parent = place->holder;
  place->holder = hv_writer_merge_context (self->writer, &spec, step);
  if (hv_context_kind_is_frame (spec.kind))
    place->frame = place->holder;
}

static void
add_site (const Maker *self, HvPerfPlace *place, const HvSite *site, guint32 step)
{
  HvStringId file = hv_writer_intern (self->writer, site->file);

  if (site->kind == HV_SITE_LINE) {
    place->file = file;
    place->line = site->line;
  } else if (site->kind == HV_SITE_LOOP) {
    descend (self, place, (HvContextSpec){.kind = HV_CONTEXT_LOOP, .file = file, .line = site->line}, step);
  } else {
    HvContextSpec spec = {.kind = HV_CONTEXT_INLINED, .line = site->call_line};

    spec.function = define_function (self, site->name, site, place->module);
    spec.file = hv_writer_intern (self->writer, site->call_file);
    descend (self, place, spec, step);
    place->n_foreseen += self->profile->has_inlined_frames;
  }
}

/* A frame that perf calls inlined may be the only one at its address, and is then a function like any other.
 */
static HvPerfPlace
make_place (const Maker *self, guint32 step, const HvPerfPlace *caller)
{
  HvStep key = self->profile->steps.steps[step];
  const HvPerfFrame *frame = get_frame (self, step);
  gboolean shares_address = key.parent != 0 && get_frame (self, key.parent)->address == frame->address;
  gboolean is_inlined = frame->is_inlined && shares_address;
  HvSiteRange range = frame->sites[key.module];
  const HvSite *sites = range.n > 0 ? &g_array_index (frame->module->sites.sites, HvSite, range.first) : NULL;
  HvPerfPlace place = *caller;

  if (shares_address && place.n_foreseen > 0) {
    place.n_foreseen--;
    return place;
  }
  place = (HvPerfPlace){.holder = caller->holder,
                        .module = is_inlined ? caller->module : 0,
                        .file = hv_writer_intern (self->writer, frame->file),
                        .line = frame->line};
  if (frame->module != NULL)
    place.module = hv_writer_intern (self->writer, frame->module->path);
  descend (self, &place,
           (HvContextSpec){0, is_inlined ? HV_CONTEXT_INLINED : HV_CONTEXT_FUNCTION,
                           find_function (self, step, sites, place.module), caller->file, caller->line},
           step);
  for (guint32 i = 1; i < range.n; i++)
    add_site (self, &place, &sites[i], step);
  return place;
}

HvPerfPlace *
hv_perf_places_new (const HvPerfProfile *profile)
{
  gsize n_frames = profile->frames->len;
  g_autofree HvFunctionId *functions = g_new (HvFunctionId, n_frames);
  g_autofree HvStringId *modules = g_new0 (HvStringId, n_frames);
  Maker maker = {profile, profile->writer, functions, modules};
  HvPerfPlace *places = g_new0 (HvPerfPlace, profile->steps.n);

  for (gsize i = 0; i < n_frames; i++)
    functions[i] = HV_NONE;
  for (guint32 step = 1; step < profile->steps.n && hv_writer_check (profile->writer, NULL); step++)
    places[step] = make_place (&maker, step, &places[profile->steps.steps[step].parent]);
  return places;
}

HvContextId
hv_perf_place_get_cost (HvPerfPlace *self, HvWriter *writer)
{
  HvContextSpec line = {self->holder, HV_CONTEXT_LINE, .file = self->file, .line = self->line};

  if (self->cost == HV_ROOT)
    self->cost = self->line > 0 ? hv_writer_merge_context (writer, &line, self->line) : self->holder;
  return self->cost;
}
