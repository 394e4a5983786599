/* Attributes each module's addresses by the best that there is: a structure file, the kernel's symbols, or
 * the binary itself. What is missing goes into the notes. */
#pragma once

#include "importers/binary/attribution.h"
#include "importers/importer.h"

/* `measured` is when the measurement ended, in seconds since 1970. */
gboolean hv_attribute_modules (const HvImportRequest *request, HvAttribution *modules, guint n,
                               double measured, HvWriter *writer, GError **error);
