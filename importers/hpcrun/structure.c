#include "importers/hpcrun/structure.h"

#include "base/error.h"
#include "importers/common/xml.h"

#include <string.h>

#define ROOT_NAME "HPCToolkitStructure"
#define MODULE_TAG "<LM"
#define SCAN_SIZE 65536
#define CHECK_INTERVAL 4096

typedef struct {
  GPtrArray *names;
  gboolean all, in_root;
} Listing;

static gboolean
list_module (const HvXmlElement *element, gpointer data, GError **error)
{
  Listing *listing = data;

  if (!listing->in_root && !g_str_equal (element->name, ROOT_NAME))
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "not a structure file of hpcstruct");
  listing->in_root = TRUE;
  if (!g_str_equal (element->name, "LM"))
    return TRUE;

  const char *name = hv_xml_require (element, "n", error);
  if (name == NULL)
    return FALSE;
  g_ptr_array_add (listing->names, g_strdup (name));
  return listing->all || hv_fail (error, HV_ERROR_INVALID, "enough was read");
}

/* Far faster than parsing, and these files reach gigabytes. */
static gboolean
may_have_several_modules (const HvFile *file)
{
  g_autofree char *block = g_malloc (SCAN_SIZE);
  gsize length = strlen (MODULE_TAG);
  guint n = 0;

  for (guint64 offset = 0; offset < hv_file_get_size (file) && n < 2; offset += SCAN_SIZE - length + 1) {
    gsize size = MIN (hv_file_get_size (file) - offset, SCAN_SIZE);

    if (!hv_file_read (file, offset, block, size, NULL))
      return TRUE;
    for (const char *at = block; (at = memmem (at, size - (gsize) (at - block), MODULE_TAG, length)) != NULL;
         at++)
      n++;
  }
  return n != 1;
}

GPtrArray *
hv_structure_list_modules (const char *path, gboolean all, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);
  if (file == NULL)
    return NULL;

  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) fault = NULL;
  Listing listing = {names, all && may_have_several_modules (file), FALSE};

  if (hv_xml_parse (file, 0, hv_file_get_size (file), &(HvXmlHandler){.start = list_module}, &listing, NULL,
                    &fault) ||
      (!listing.all && names->len > 0))
    return g_steal_pointer (&names);
  g_propagate_error (error, g_steal_pointer (&fault));
  return NULL;
}

/* An open element. */
typedef struct {
  const char *file; /* of the statements inside */
  guint n_sites;
  gboolean is_call; /* the outer of the two elements of an inlined call */
  guint32 line;
  char *own_file, *own_name;
} Level;

typedef struct {
  const char *module;
  HvAttribution *attribution;
  HvJob *job;
  gboolean in_module, is_old;
  GArray *levels;
  GArray *sites;      /* around the open element */
  guint32 *next_open; /* leads from each address to the first one from there on that has no statement yet */
  guint n_elements;
} Parser;

static void
clear_level (gpointer data)
{
  g_free (((Level *) data)->own_file);
  g_free (((Level *) data)->own_name);
}

static guint32
find_open_address (Parser *self, guint32 index)
{
  while (self->next_open[index] != index)
    index = self->next_open[index] = self->next_open[self->next_open[index]];
  return index;
}

/* Ranges may overlap, and the first one counts. */
static void
claim_range (Parser *self, guint64 start, guint64 end, HvSiteRange *kept)
{
  HvAttribution *attribution = self->attribution;
  guint32 i = find_open_address (self, hv_attribution_search (attribution, start));

  for (; i < attribution->n && attribution->addresses[i] < end; i = find_open_address (self, i)) {
    if (kept->n == 0)
      *kept =
          hv_attribution_keep (attribution, (const HvSite *) (gpointer) self->sites->data, self->sites->len);
    attribution->ranges[i] = *kept;
    self->next_open[i] = i + 1;
  }
}

/* "{[0x11b0-0x11f0) [0x1206-0x1215)}" */
static gboolean
claim_ranges (Parser *self, const char *text, GError **error)
{
  HvSiteRange kept = {0, 0};

  for (const char *at = text; at != NULL && (at = strchr (at, '[')) != NULL;) {
    char *after;
    guint64 start = g_ascii_strtoull (at + 1, &after, 16);
    gboolean has_end = *after == '-';
    guint64 end = has_end ? g_ascii_strtoull (after + 1, &after, 16) : 0;

    if (!has_end || *after != ')')
      return hv_fail (error, HV_ERROR_CORRUPT, "damaged: an address range is not like [0x10-0x20)");
    claim_range (self, start, end, &kept);
    at = after;
  }
  return TRUE;
}

static void
set_file (Level *level, const char *file)
{
  if (file != NULL && *file != '\0')
    level->file = level->own_file = g_strdup (file);
}

static void
push_site (Parser *self, Level *level, HvSite site)
{
  site.name = level->own_name = g_strdup (site.name);
  site.file = level->file;
  site.line = level->line;
  g_array_append_val (self->sites, site);
  level->n_sites++;
}

/* An inlined call is a nameless element, the call, around a named one, the callee. A named one alone only
 * says that its statements come from another file; so did "<inline>" anywhere, for the older hpcprof. */
static void
open_inlining (Parser *self, const Level *parent, Level *level, const char *name)
{
  level->is_call = name == NULL || *name == '\0';
  if (!level->is_call && parent->is_call && !(self->is_old && g_str_equal (name, "<inline>")))
    push_site (self, level,
               (HvSite){HV_SITE_INLINED, name, .call_file = parent->file, .call_line = parent->line});
}

static gboolean
open_code (Parser *self, const HvXmlElement *element, const Level *parent, Level *level, GError **error)
{
  const char *line = hv_xml_get (element, "l"); /* "34", or "34-43" */
  guint64 number = line != NULL ? g_ascii_strtoull (line, NULL, 10) : 0;
  char tag = element->name[0];

  level->line = number <= G_MAXINT32 ? (guint32) number : 0;
  set_file (level, hv_xml_get (element, tag == 'F' ? "n" : "f"));
  if (tag == 'P')
    push_site (self, level, (HvSite){HV_SITE_FUNCTION, hv_xml_get (element, "n")});
  if (level->n_sites == 0)
    return TRUE;
  if (tag == 'L')
    push_site (self, level, (HvSite){HV_SITE_LOOP});
  if (tag == 'A')
    open_inlining (self, parent, level, hv_xml_get (element, "n"));
  if (tag != 'S' && tag != 'C')
    return TRUE;

  HvSite statement = {HV_SITE_LINE, .file = level->file, .line = level->line};
  g_array_append_val (self->sites, statement);
  gboolean ok = claim_ranges (self, hv_xml_get (element, "v"), error);
  g_array_set_size (self->sites, level->n_sites);
  return ok;
}

static gboolean
on_start (const HvXmlElement *element, gpointer data, GError **error)
{
  Parser *self = data;
  const Level *parent = &g_array_index (self->levels, Level, self->levels->len - 1);
  Level level = {.file = parent->file, .n_sites = parent->n_sites};
  gboolean ok = ++self->n_elements % CHECK_INTERVAL != 0 || hv_job_check (self->job, error);

  if (g_str_equal (element->name, ROOT_NAME))
    self->is_old =
        hv_xml_get (element, "version") == NULL || strverscmp (hv_xml_get (element, "version"), "4.8") < 0;
  else if (g_str_equal (element->name, "LM"))
    self->in_module = g_strcmp0 (hv_xml_get (element, "n"), self->module) == 0;
  else if (ok && self->in_module && element->name[1] == '\0')
    ok = open_code (self, element, parent, &level, error);
  g_array_append_val (self->levels, level);
  return ok;
}

static gboolean
on_end (G_GNUC_UNUSED const char *name, gpointer data, G_GNUC_UNUSED GError **error)
{
  Parser *self = data;

  g_array_set_size (self->levels, self->levels->len - 1);
  g_array_set_size (self->sites, g_array_index (self->levels, Level, self->levels->len - 1).n_sites);
  return TRUE;
}

gboolean
hv_structure_attribute (const char *path, const char *module, HvAttribution *attribution, HvJob *job,
                        GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);
  g_autoptr (GArray) levels = g_array_new (FALSE, TRUE, sizeof (Level));
  g_autoptr (GArray) sites = g_array_new (FALSE, FALSE, sizeof (HvSite));
  g_autofree guint32 *next_open = g_new (guint32, (gsize) attribution->n + 1);
  Parser self = {module, attribution, job, .levels = levels, .sites = sites, .next_open = next_open};

  g_array_set_clear_func (levels, clear_level);
  g_array_set_size (levels, 1);
  for (guint32 i = 0; i <= attribution->n; i++)
    next_open[i] = i;
  return file != NULL && hv_xml_parse (file, 0, hv_file_get_size (file),
                                       &(HvXmlHandler){.start = on_start, .end = on_end}, &self, NULL, error);
}
