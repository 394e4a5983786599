/* The things of the three trees on a wire. */
#pragma once

#include "remote/wire-model.h"

/* It may be NULL. */
void hv_wire_target (HvWire *self, HvTarget **target);
/* For answers. */
void hv_wire_page (HvWire *self, HvPage **page, guint n_columns);
/* An array of HvColumn. */
void hv_wire_columns (HvWire *self, GArray **columns);
