/* Gives distinct keys the numbers 0, 1, 2... as they come. */
#pragma once

#include <glib.h>

typedef struct {
  guint32 parts[4];
} HvTuple;

typedef struct _HvNumbering HvNumbering;

HvNumbering *hv_numbering_new (void);
void hv_numbering_free (HvNumbering *self);

guint32 hv_numbering_add (HvNumbering *self, HvTuple key);
guint32 hv_numbering_get_size (const HvNumbering *self);
const HvTuple *hv_numbering_get_key (const HvNumbering *self, guint32 number);
/* All numbers, ordered by their keys' parts. */
guint32 *hv_numbering_dup_sorted (const HvNumbering *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvNumbering, hv_numbering_free)
