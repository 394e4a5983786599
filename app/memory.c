#include "app/memory.h"

#include "views/common/asker.h"

#include <malloc.h>

#define DELAY_MS 300

static guint timeout;

/* It takes the heap's locks, and some time. */
static gpointer
trim (G_GNUC_UNUSED gpointer data)
{
#ifdef __GLIBC__
  malloc_trim (0);
#endif
  return NULL;
}

static gboolean
trim_when_idle (G_GNUC_UNUSED gpointer data)
{
  if (hv_asker_count_running () > 0)
    return G_SOURCE_CONTINUE;
  g_thread_unref (g_thread_new ("trim", trim, NULL));
  timeout = 0;
  return G_SOURCE_REMOVE;
}

void
hv_memory_give_back_soon (void)
{
  g_clear_handle_id (&timeout, g_source_remove);
  timeout = g_timeout_add_full (G_PRIORITY_LOW, DELAY_MS, trim_when_idle, NULL, NULL);
}
