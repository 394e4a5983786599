/* Databases written until 2022: experiment.xml, versions 2.0 to 2.2, and the files beside it. */
#pragma once

#include "db/writer.h"

gboolean hv_experiment_import (const char *path, HvWriter *writer, GError **error);
