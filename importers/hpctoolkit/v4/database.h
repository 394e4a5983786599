/* Databases of format 4, written since 2022: meta.db, profile.db and trace.db. */
#pragma once

#include "db/writer.h"

gboolean hv_v4_import (const char *meta_path, HvWriter *writer, GError **error);
