#pragma once

#include <string.h>

/* What follows the last slash, borrowed. Unlike g_path_get_basename(), it leaves "" as it is. */
static inline const char *
hv_path_skip_folders (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL ? slash + 1 : path;
}
