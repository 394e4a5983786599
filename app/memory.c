#include "app/memory.h"

#include "views/common/asker.h"

#include <malloc.h>

#define DELAY_MS 300

static guint timeout;

#ifdef __GLIBC__
/* Each frame and each picture takes megabytes, which should not come from the system page by page. */
#define KEPT_BYTES (64 << 20)
#define MIN_MAPPED_BYTES (32 << 20)
#define MAX_ARENAS 32
/* Freeing less than 64 kB trims nothing. */
#define TRIGGER_BYTES (128 << 10)

static guint
count_arenas (void)
{
  return MIN (2 * g_get_num_processors (), MAX_ARENAS);
}

void
hv_memory_prepare (void)
{
  mallopt (M_TRIM_THRESHOLD, KEPT_BYTES);
  mallopt (M_MMAP_THRESHOLD, MIN_MAPPED_BYTES);
  mallopt (M_ARENA_MAX, (int) count_arenas ());
}

/* malloc_trim() leaves the end of each thread's arena, which only a free() in it cuts back. New threads get
 * the arenas that nobody has, and then all in turn, so a chain of twice as many reaches each. */
static gpointer
trim_arenas (gpointer n_left)
{
  g_free (g_malloc (TRIGGER_BYTES));

  GThread *next = n_left == NULL ? NULL
                                 : g_thread_try_new ("trim", trim_arenas,
                                                     GUINT_TO_POINTER (GPOINTER_TO_UINT (n_left) - 1), NULL);
  return next != NULL ? g_thread_join (next) : NULL;
}

/* It takes the heap's locks, and some time. */
static gpointer
trim (G_GNUC_UNUSED gpointer data)
{
  mallopt (M_TRIM_THRESHOLD, 0);
  trim_arenas (GUINT_TO_POINTER (2 * count_arenas ()));
  malloc_trim (0);
  mallopt (M_TRIM_THRESHOLD, KEPT_BYTES);
  return NULL;
}

static void
start_trimming (void)
{
  GThread *thread = g_thread_try_new ("trim", trim, NULL, NULL);

  g_clear_pointer (&thread, g_thread_unref);
}
#else
void
hv_memory_prepare (void)
{
}

static void
start_trimming (void)
{
}
#endif

static gboolean
trim_when_idle (G_GNUC_UNUSED gpointer data)
{
  if (hv_asker_count_running () > 0)
    return G_SOURCE_CONTINUE;
  start_trimming ();
  timeout = 0;
  return G_SOURCE_REMOVE;
}

void
hv_memory_give_back_soon (void)
{
  g_clear_handle_id (&timeout, g_source_remove);
  timeout = g_timeout_add_full (G_PRIORITY_LOW, DELAY_MS, trim_when_idle, NULL, NULL);
}
