#include "importers/perf/profile.h"

#include <string.h>

#define MAX_GAPS 65536

static int
compare_samples (gconstpointer first, gconstpointer second)
{
  const HvPerfSample *a = first, *b = second;

  return a->thread != b->thread ? HV_ORDER (a->thread, b->thread) : HV_ORDER (a->time, b->time);
}

static void
thread_free (gpointer thread)
{
  g_array_unref (((HvPerfThread *) thread)->last_times);
  g_free (thread);
}

static void
event_clear (gpointer event)
{
  g_array_unref (((HvPerfEvent *) event)->gaps);
}

static void
module_free (gpointer data)
{
  HvPerfModule *self = data;

  hv_attribution_clear (&self->sites);
  g_array_unref (self->frames);
  g_free (self);
}

void
hv_perf_profile_init (HvPerfProfile *self, HvWriter *writer)
{
  *self = (HvPerfProfile){
      .writer = writer,
      .strings = g_string_chunk_new (1 << 16),
      .key = g_string_new (NULL),
      .inputs = g_array_new (FALSE, FALSE, sizeof (HvPerfInput)),
      .threads = g_ptr_array_new_with_free_func (thread_free),
      .threads_by_key = g_hash_table_new (g_str_hash, g_str_equal),
      .events = g_array_new (FALSE, FALSE, sizeof (HvPerfEvent)),
      .event_numbers = g_hash_table_new (NULL, NULL),
      .modules = g_ptr_array_new_with_free_func (module_free),
      .modules_by_path = g_hash_table_new (NULL, NULL),
      .frames = g_array_new (FALSE, FALSE, sizeof (HvPerfFrame)),
      .frame_numbers = g_hash_table_new (g_str_hash, g_str_equal),
      .samples = hv_sorter_new (writer, sizeof (HvPerfSample), compare_samples),
  };
  g_array_set_clear_func (self->events, event_clear);
  hv_step_set_init (&self->steps);
  hv_step_set_add (&self->steps, (HvStep){.parent = HV_NONE});
}

void
hv_perf_profile_clear (HvPerfProfile *self)
{
  hv_sorter_free (self->samples);
  hv_step_set_clear (&self->steps);
  g_hash_table_unref (self->frame_numbers);
  g_array_unref (self->frames);
  g_hash_table_unref (self->modules_by_path);
  g_ptr_array_unref (self->modules);
  g_hash_table_unref (self->event_numbers);
  g_array_unref (self->events);
  g_hash_table_unref (self->threads_by_key);
  g_ptr_array_unref (self->threads);
  g_array_unref (self->inputs);
  g_string_free (self->key, TRUE);
  g_string_chunk_free (self->strings);
}

void
hv_perf_profile_begin_input (HvPerfProfile *self)
{
  HvPerfInput input = {.rank = -1, .first_time = G_MAXINT64};

  g_array_append_val (self->inputs, input);
}

HvPerfInput *
hv_perf_profile_get_input (HvPerfProfile *self)
{
  return &g_array_index (self->inputs, HvPerfInput, self->inputs->len - 1);
}

/* Equal texts give one pointer, and an empty one NULL. */
static const char *
keep (HvPerfProfile *self, HvLinePiece piece)
{
  if (piece.length == 0)
    return NULL;
  g_string_append_len (g_string_truncate (self->key, 0), piece.start, (gssize) piece.length);
  return g_string_chunk_insert_const (self->strings, self->key->str);
}

static HvPerfModule *
find_module (HvPerfProfile *self, HvLinePiece piece)
{
  const char *path = keep (self, piece);
  HvPerfModule *module = g_hash_table_lookup (self->modules_by_path, path);

  if (module == NULL && path != NULL) {
    module = g_new (HvPerfModule, 1);
    *module = (HvPerfModule){path, NULL, g_array_new (FALSE, FALSE, sizeof (guint32))};
    hv_attribution_init (&module->sites, path, NULL, 0);
    g_ptr_array_add (self->modules, module);
    g_hash_table_insert (self->modules_by_path, (gpointer) path, module);
  }
  return module;
}

void
hv_perf_profile_add_build_id (HvPerfProfile *self, const char *line)
{
  gsize length = strspn (line, "0123456789abcdef");
  const char *path = line + length + strspn (line + length, " ");
  HvPerfModule *module = find_module (self, (HvLinePiece){path, strlen (path)});

  if (module != NULL)
    module->build_id = keep (self, (HvLinePiece){line, length});
}

guint32
hv_perf_profile_add_frame (HvPerfProfile *self, const char *text)
{
  gpointer known;

  if (g_hash_table_lookup_extended (self->frame_numbers, text, NULL, &known))
    return GPOINTER_TO_UINT (known);

  g_auto (GStrv) lines = g_strsplit (text, "\n", 2);
  HvPerfFrameLine parsed;
  if (lines[0] == NULL || !hv_perf_frame_line_parse (lines[0], &parsed))
    return HV_NONE;

  HvPerfPlaceLine place = hv_perf_place_line_parse (lines[1] != NULL ? lines[1] : "");
  HvPerfFrame frame = {parsed.address, parsed.offset, parsed.has_offset,
                       parsed.is_inlined || place.is_inlined, .line = place.line};
  guint32 number = self->frames->len;

  frame.symbol = keep (self, parsed.symbol);
  frame.module = find_module (self, parsed.module);
  frame.file = keep (self, place.file);
  if (frame.module != NULL)
    g_array_append_val (frame.module->frames, number);
  self->has_inlined_frames |= frame.is_inlined;
  g_array_append_val (self->frames, frame);
  g_hash_table_insert (self->frame_numbers, g_string_chunk_insert (self->strings, text),
                       GUINT_TO_POINTER (number));
  return number;
}

/* Without numbers, threads are told apart by their names. */
static guint32
find_thread (HvPerfProfile *self, const HvPerfHeading *heading)
{
  const char *command = keep (self, heading->command);

  g_string_printf (self->key, "%u %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s", self->inputs->len,
                   heading->pid, heading->tid, heading->has_tid || command == NULL ? "" : command);

  HvPerfThread *thread = g_hash_table_lookup (self->threads_by_key, self->key->str);
  if (thread == NULL) {
    thread = g_new (HvPerfThread, 1);
    *thread = (HvPerfThread){self->inputs->len - 1,
                             heading->pid,
                             heading->tid,
                             heading->has_pid,
                             .number = self->threads->len,
                             .last_times = g_array_new (FALSE, TRUE, sizeof (gint64))};
    g_ptr_array_add (self->threads, thread);
    g_hash_table_insert (self->threads_by_key, g_string_chunk_insert (self->strings, self->key->str), thread);
  }
  thread->command = command;
  return thread->number;
}

static guint32
find_event (HvPerfProfile *self, const HvPerfHeading *heading)
{
  const char *name = keep (self, heading->event);
  gpointer number;

  if (!g_hash_table_lookup_extended (self->event_numbers, name, NULL, &number)) {
    const char *fallback = heading->has_period ? "events" : "samples";
    HvPerfEvent event = {name != NULL ? name : fallback, 0, heading->has_period,
                         g_array_new (FALSE, FALSE, sizeof (gint64))};

    number = GUINT_TO_POINTER (self->events->len);
    g_array_append_val (self->events, event);
    g_hash_table_insert (self->event_numbers, (gpointer) name, number);
  }
  return GPOINTER_TO_UINT (number);
}

HvPerfSample
hv_perf_profile_make_sample (HvPerfProfile *self, const HvPerfHeading *heading)
{
  HvPerfSample sample = {.time = heading->time, .period = heading->has_period ? heading->period : 1};

  sample.thread = find_thread (self, heading);
  sample.event = find_event (self, heading);
  self->lacks_times |= !heading->has_time;
  return sample;
}

static HvPerfFrame *
get_frame (const HvPerfProfile *self, guint32 number)
{
  return &g_array_index (self->frames, HvPerfFrame, number);
}

static gboolean
is_in_kernel (const HvPerfFrame *frame)
{
  return frame->address >> 63;
}

/* With inlined calls, perf gives the innermost instruction several frames. */
static guint
count_running (const HvPerfProfile *self, const guint32 *frames, guint n)
{
  guint count = MIN (n, 1);

  while (self->has_inlined_frames && count < n &&
         get_frame (self, frames[count])->address == get_frame (self, frames[0])->address)
    count++;
  return count;
}

static guint32
add_stack (HvPerfProfile *self, const guint32 *frames, guint n)
{
  guint n_running = count_running (self, frames, n);
  guint32 step = 0;

  for (guint i = n; i-- > 0;) {
    HvPerfFrame *frame = get_frame (self, frames[i]);
    gboolean runs =
        i < n_running || (is_in_kernel (get_frame (self, frames[i - 1])) && !is_in_kernel (frame));
    HvFrameRole role = runs ? HV_FRAME_RUNS : HV_FRAME_CALLS;

    /* An inlined call that perf printed under its host's name is no recursion. */
    if (i + 1 < n_running && frames[i] == frames[i + 1] && !frame->is_inlined)
      continue;
    frame->has_role[role] = TRUE;
    step = hv_step_set_add (&self->steps, (HvStep){frames[i], step, role});
  }
  return step;
}

static void
note_time (HvPerfProfile *self, const HvPerfSample *sample)
{
  HvPerfInput *input = hv_perf_profile_get_input (self);
  GArray *gaps = g_array_index (self->events, HvPerfEvent, sample->event).gaps;
  GArray *last_times = ((HvPerfThread *) self->threads->pdata[sample->thread])->last_times;

  input->first_time = MIN (input->first_time, sample->time);
  if (gaps->len == MAX_GAPS)
    return;
  g_array_set_size (last_times, MAX (last_times->len, sample->event + 1));

  gint64 *last = &g_array_index (last_times, gint64, sample->event);
  gint64 gap = sample->time - *last;
  if (*last != 0 && gap > 0)
    g_array_append_val (gaps, gap);
  *last = sample->time;
}

void
hv_perf_profile_add_sample (HvPerfProfile *self, HvPerfSample sample, const guint32 *frames, guint n)
{
  guint32 unknown = n == 0 ? hv_perf_profile_add_frame (self, "0") : HV_NONE;

  sample.step = n > 0 ? add_stack (self, frames, n) : add_stack (self, &unknown, 1);
  g_array_index (self->events, HvPerfEvent, sample.event).n_samples++;
  note_time (self, &sample);
  hv_sorter_add (self->samples, &sample);
}
