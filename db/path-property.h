/* A property is UTF-8, and a path need not be. One that is not has a second property beside it, in which its
 * bytes are escaped as in a URI. */
#pragma once

#include "db/db.h"

#define HV_ESCAPED_KEY_SUFFIX "_escaped"

/* The bytes that hv_writer_set_property() was given, by which a file can be opened. NULL when it is not set.
 */
static inline char *
hv_db_dup_path_property (HvDb *db, const char *key)
{
  g_autofree char *escaped_key = g_strconcat (key, HV_ESCAPED_KEY_SUFFIX, NULL);
  const char *escaped = hv_db_get_property (db, escaped_key);

  return escaped != NULL ? g_uri_unescape_string (escaped, NULL) : g_strdup (hv_db_get_property (db, key));
}
