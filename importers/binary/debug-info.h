/* What DWARF says of an address. A compilation unit is read when the first address in it is asked for. */
#pragma once

#include "importers/binary/elf-file.h"
#include "importers/binary/resolver.h"
#include "importers/binary/source-names.h"

/* A function, or one call that was inlined into it. */
typedef struct _HvDebugScope HvDebugScope;
struct _HvDebugScope {
  HvDebugScope *parent; /* NULL for a function */
  guint depth;          /* 0 for a function */
  Dwarf_Die die;
  const HvSite *site; /* made on demand */
};

typedef struct {
  HvDebugScope *scope; /* the innermost; NULL where there are only lines, or nothing */
  const char *file;
  guint32 line;
} HvDebugPlace;

typedef struct _HvDebugInfo HvDebugInfo;

/* `file` and `names` must outlive the result. */
HvDebugInfo *hv_debug_info_new (HvElfFile *file, HvSourceNames *names, GError **error);
void hv_debug_info_free (HvDebugInfo *self);

HvDebugPlace hv_debug_info_find (HvDebugInfo *self, guint64 address);
const HvSite *hv_debug_info_get_site (HvDebugInfo *self, HvDebugScope *scope);

/* An array of HvAddressRange; the first has a function's entry. */
GArray *hv_debug_info_list_ranges (HvDebugInfo *self, HvDebugScope *scope);

/* Whether one of the units read so far declares that the function of this link name does not return. */
gboolean hv_debug_info_is_noreturn (HvDebugInfo *self, const char *link_name);

/* The first damage met so far, or NULL. */
const char *hv_debug_info_get_warning (HvDebugInfo *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvDebugInfo, hv_debug_info_free)
