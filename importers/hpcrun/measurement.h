/* Does hpcprof's work on measurement folders. Profiles are read twice, so that memory does not grow with
 * their number: first for their call paths, and once those are attributed, for their values. */
#pragma once

#include "importers/importer.h"

gboolean hv_measurement_import (const HvImportRequest *request, HvWriter *writer, GError **error);
