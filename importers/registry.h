/* The formats that hpcview reads. */
#pragma once

#include "importers/importer.h"

/* NULL-ended. When two claim a file as equally rich, the earlier one gets it. */
const HvImporter *const *hv_get_importers (void);
