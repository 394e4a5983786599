/* Turns addresses in a program or library into source code: the function, the loops and inlined calls around
 * the address, and its line. It reads local files only, and knows no profile format. A resolver is one
 * thread's at a time. */
#pragma once

#include <gio/gio.h>

typedef struct _HvResolver HvResolver;

typedef enum {
  HV_SITE_FUNCTION, /* `file` and `line` are its definition's */
  HV_SITE_INLINED,  /* the same, and it has a call site */
  HV_SITE_LOOP,
  HV_SITE_LINE,
} HvSiteKind;

/* Unknown strings are NULL, and unknown lines 0. Strings last as long as the resolver. */
typedef struct {
  HvSiteKind kind;
  const char *name; /* demangled */
  const char *link_name;
  const char *file;
  guint32 line;
  const char *call_file;
  guint32 call_line;
} HvSite;

/* An ELF file, with its separate debug file if one is found. The error names the file. */
HvResolver *hv_resolver_new (const char *path, GError **error);
void hv_resolver_free (HvResolver *self);

/* The sites around a link-time address, outermost first: a function, then loops and inlined calls as they
 * nest, then a line if that is known. None when the address is in no known function. Valid until the next
 * call. Ascending addresses are fastest. */
const HvSite *hv_resolver_find (HvResolver *self, guint64 address, guint *n_sites);

/* Why answers so far may have lacked lines or inlined calls, or NULL: debug information that is damaged,
 * incomplete or of another build. It names the file. Ask after the last address, since units are read lazily.
 */
const char *hv_resolver_get_warning (HvResolver *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvResolver, hv_resolver_free)
