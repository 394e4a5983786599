/* Finds out whether the ranks' clocks agree, and aligns them if they do not. */
#pragma once

#include "db/writer.h"

/* For clocks that agree it reads a few chunks of a few ranks. */
gboolean hv_align_clocks (HvWriter *writer, HvDb *db, GError **error);
