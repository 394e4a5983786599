/* The source code of the addresses that were seen in one module. */
#pragma once

#include "importers/binary/resolver.h"

typedef struct {
  guint32 first;
  guint32 n; /* 0 when the address is in no known function */
} HvSiteRange;

typedef struct {
  const char *module;
  const guint64 *addresses; /* ascending */
  guint32 n;
  guint8 *calls;       /* for each address, whether it was seen to call something */
  HvSiteRange *ranges; /* for each address */
  GArray *sites;       /* HvSite, each range as hv_resolver_find() gives it */
  GStringChunk *strings;
} HvAttribution;

/* Borrows `module` and `addresses`. */
void hv_attribution_init (HvAttribution *self, const char *module, const guint64 *addresses, guint32 n);
void hv_attribution_clear (HvAttribution *self);

/* Copies the sites and their strings. */
HvSiteRange hv_attribution_keep (HvAttribution *self, const HvSite *sites, guint n);
/* Makes all addresses unknown again. */
void hv_attribution_forget (HvAttribution *self);
/* The index of the first address that is not below `address`, or `n`. */
guint32 hv_attribution_search (const HvAttribution *self, guint64 address);
