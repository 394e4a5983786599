/* The folder of the import cache, $XDG_CACHE_HOME/hpcview: what is in it, and what may go. An entry is
 * KEY.hpcdb and KEY.stamp, whose time is that of the last use. Any other file there is left alone. */
#pragma once

#include <glib.h>

typedef struct {
  char *path; /* of the database */
  gint64 size;
  gint64 used; /* microseconds since 1970 */
} HvCacheEntry;

char *hv_cache_dup_folder (void);
/* The path of the database of a key, which is hexadecimal and is cut to 32 digits. */
char *hv_cache_dup_path (const char *key);
char *hv_cache_dup_stamp_path (const char *entry);
/* In bytes. */
double hv_cache_get_capacity (void);

/* HvCacheEntry, the last used first. A folder that does not exist has none. */
GArray *hv_cache_list (GError **error);
gboolean hv_cache_remove (const char *entry, GError **error);
/* Removes what killed processes left, and stamps whose database has gone. */
void hv_cache_tidy (void);
/* Removes the least recently used entries, but for `kept`, while the cache is over its capacity. */
void hv_cache_trim (const char *kept);

/* Removes an entry that was found damaged. The process remembers it too, as the folder may be read-only. */
void hv_cache_discard (const char *entry);
/* Until it is made anew. */
gboolean hv_cache_is_discarded (const char *entry);
void hv_cache_forget_discarding (const char *entry);
/* When this has grown, work that failed may succeed if it is done again. */
guint hv_cache_count_discardings (void);
