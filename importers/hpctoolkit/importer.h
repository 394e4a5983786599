/* The databases that HPCToolkit's hpcprof writes, of both generations. */
#pragma once

#include "importers/importer.h"

extern const HvImporter hv_hpctoolkit_importer;
