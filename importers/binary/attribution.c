#include "importers/binary/attribution.h"

#include <string.h>

void
hv_attribution_init (HvAttribution *self, const char *module, const guint64 *addresses, guint32 n)
{
  *self = (HvAttribution){
      .module = module,
      .addresses = addresses,
      .n = n,
      .calls = g_new0 (guint8, n),
      .ranges = g_new0 (HvSiteRange, n),
      .sites = g_array_new (FALSE, FALSE, sizeof (HvSite)),
      .strings = g_string_chunk_new (1 << 12),
  };
}

void
hv_attribution_clear (HvAttribution *self)
{
  g_free (self->calls);
  g_free (self->ranges);
  g_array_unref (self->sites);
  g_string_chunk_free (self->strings);
}

static const char *
keep_string (HvAttribution *self, const char *text)
{
  return text != NULL ? g_string_chunk_insert_const (self->strings, text) : NULL;
}

HvSiteRange
hv_attribution_keep (HvAttribution *self, const HvSite *sites, guint n)
{
  HvSiteRange range = {self->sites->len, n};

  for (guint i = 0; i < n; i++) {
    HvSite site = sites[i];

    site.name = keep_string (self, site.name);
    site.link_name = NULL;
    site.file = keep_string (self, site.file);
    site.call_file = keep_string (self, site.call_file);
    g_array_append_val (self->sites, site);
  }
  return range;
}

void
hv_attribution_forget (HvAttribution *self)
{
  memset (self->ranges, 0, self->n * sizeof *self->ranges);
  g_array_set_size (self->sites, 0);
}

guint32
hv_attribution_search (const HvAttribution *self, guint64 address)
{
  guint32 low = 0;

  for (guint32 high = self->n; low < high;) {
    guint32 middle = low + (high - low) / 2;

    if (self->addresses[middle] < address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
