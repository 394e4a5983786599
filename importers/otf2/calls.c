/* The call stack: ENTER and LEAVE with their repairs, calling-context records, and samples. */
#include "importers/otf2/reader.h"

static inline void
go_to (HvOtf2Reader *self, HvPath path)
{
  self->previous = self->current;
  self->current = path;
  self->moved_at = self->now;
}

static inline void
reserve_frames (HvOtf2Reader *self, gsize n)
{
  while (G_UNLIKELY (self->depth + n >= self->capacity)) {
    self->capacity *= 2;
    self->frames = g_renew (HvOtf2Frame, self->frames, self->capacity);
  }
}

static inline void
push (HvOtf2Reader *self, HvOtf2Frame frame)
{
  reserve_frames (self, 1);
  self->frames[++self->depth] = frame;
  self->n_open[frame.function]++;
  go_to (self, frame.path);
}

/* `outside` is where the location is when no call remains open. It is never frame 0's path: a worker spends
 * no time in the calls that forked it. */
static inline void
pop (HvOtf2Reader *self, HvPath outside)
{
  const HvOtf2Frame *frame = &self->frames[self->depth--];

  self->n_open[frame->function]--;
  go_to (self, self->depth > 0 ? frame[-1].path : outside);
  if (G_UNLIKELY (frame->is_resumed))
    hv_stream_move (self->stream, self->now, self->current);
  else
    hv_stream_leave (self->stream, self->now, self->current);
}

void
hv_otf2_resume_call (HvOtf2Reader *self, HvFunctionId function)
{
  push (self, (HvOtf2Frame){function, hv_stream_call (self->stream, self->frames[self->depth].path, function),
                            TRUE});
  hv_stream_move (self->stream, self->now, self->current);
}

void
hv_otf2_close_calls (HvOtf2Reader *self, guint32 depth)
{
  while (self->depth > depth)
    pop (self, HV_PATH_IDLE);
}

void
hv_otf2_finish_calls (HvOtf2Reader *self)
{
  self->oddities[HV_OTF2_NEVER_LEFT] += self->depth;
  hv_otf2_close_calls (self, 0);
  if (self->current != HV_PATH_IDLE)
    hv_stream_move (self->stream, self->now, HV_PATH_IDLE);
  g_hash_table_remove_all (self->owed);
}

static guint
get_owed (HvOtf2Reader *self, HvFunctionId function)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->owed, GUINT_TO_POINTER (function)));
}

static void
set_owed (HvOtf2Reader *self, HvFunctionId function, guint count)
{
  g_hash_table_insert (self->owed, GUINT_TO_POINTER (function), GUINT_TO_POINTER (count));
}

/* For a LEAVE that is not of the innermost call. */
G_GNUC_NO_INLINE static void
repair_leave (HvOtf2Reader *self, HvFunctionId function, HvPath outside)
{
  if (self->n_open[function] > 0) {
    for (HvFunctionId top; (top = self->frames[self->depth].function) != function; pop (self, outside)) {
      set_owed (self, top, get_owed (self, top) + 1);
      self->oddities[HV_OTF2_CLOSED_EARLY]++;
    }
    pop (self, outside);
  } else if (get_owed (self, function) > 0) {
    set_owed (self, function, get_owed (self, function) - 1);
    self->oddities[HV_OTF2_STRAY_LEAVE]++;
  } else if (self->depth > 0) {
    /* APEX renames tasks while they run. */
    pop (self, outside);
    self->oddities[HV_OTF2_RENAMED_LEAVE]++;
  } else {
    self->oddities[HV_OTF2_STRAY_LEAVE]++;
  }
}

static inline void
enter (HvOtf2Reader *self, HvFunctionId function, HvPath path, const OTF2_AttributeList *attributes)
{
  push (self, (HvOtf2Frame){function, path, FALSE});
  hv_stream_enter (self->stream, self->now, path);
  hv_otf2_take_attributes (self, attributes);
}

static inline void
leave (HvOtf2Reader *self, HvFunctionId function, HvPath outside)
{
  if (G_LIKELY (self->frames[self->depth].function == function))
    pop (self, outside);
  else
    repair_leave (self, function, outside);
}

static inline HvFunctionId
find_function (HvOtf2Reader *self, OTF2_RegionRef id)
{
  const HvOtf2Region *region = hv_otf2_table_find (&self->definitions->regions, id);

  if (G_LIKELY (region != NULL))
    return region->function;
  self->oddities[HV_OTF2_UNDEFINED]++;
  return self->trace->unknown_function;
}

static OTF2_CallbackCode
on_enter (HV_OTF2_EVENT, OTF2_RegionRef region)
{
  HvOtf2Reader *self = hv_otf2_advance (data, stamp);
  HvFunctionId function = find_function (self, region);

  enter (self, function, hv_stream_call (self->stream, self->frames[self->depth].path, function), attributes);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_leave (HV_OTF2_EVENT, OTF2_RegionRef region)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);

  leave (self, find_function (self, region), HV_PATH_IDLE);
  return OTF2_CALLBACK_SUCCESS;
}

static inline HvOtf2Shortcut *
find_shortcut (HvOtf2Reader *self, HvPath caller, OTF2_RegionRef region)
{
  return &self->shortcuts[(caller * 61 + region) % HV_OTF2_N_SHORTCUTS];
}

static void
enter_anew (HvOtf2Reader *self, const HvOtf2Call *call)
{
  HvPath caller = self->frames[self->depth].path;

  on_enter (0, call->stamp, 0, self, NULL, call->region);
  if (self->frames[self->depth].function != self->trace->unknown_function) {
    self->frames[self->depth].region = call->region + 1;
    *find_shortcut (self, caller, call->region) = (HvOtf2Shortcut){caller, self->frames[self->depth]};
  }
}

/* Does what on_enter() and on_leave() do, up to the first call that is unusual, and returns its index. */
static gsize
take_usual_calls (HvOtf2Reader *self, const HvOtf2Call *calls, gsize n)
{
  HvCallStep steps[HV_OTF2_MAX_RUN];
  guint64 stamp = self->stamp;
  gsize i = 0;

  reserve_frames (self, n);

  HvOtf2Frame *const bottom = self->frames, *top = bottom + self->depth;
  const guint64 origin = self->origin, calm_until = self->calm_until;
  guint32 *n_open = self->n_open;
  for (; i < n && calls[i].stamp >= stamp && calls[i].stamp <= calm_until; stamp = calls[i++].stamp) {
    guint64 region = (guint64) calls[i].region + 1, time = calls[i].stamp - origin;

    if (calls[i].is_leave) {
      if (G_UNLIKELY (top->region != region))
        break;
      n_open[top->function]--;
      top--;
      steps[i] = (HvCallStep){time, top > bottom ? top->path : HV_PATH_IDLE, 1};
    } else {
      const HvOtf2Shortcut *shortcut = find_shortcut (self, top->path, calls[i].region);

      if (G_UNLIKELY (shortcut->frame.region != region || shortcut->caller != top->path))
        break;
      *++top = shortcut->frame;
      n_open[shortcut->frame.function]++;
      steps[i] = (HvCallStep){time, shortcut->frame.path, 0};
    }
  }
  if (i == 0)
    return 0;

  self->depth = (guint32) (top - bottom);
  if (i > 1)
    self->current = steps[i - 2].path;
  go_to (hv_otf2_advance (self, stamp), steps[i - 1].path);
  hv_stream_add_steps (self->stream, steps, i);
  return i;
}

void
hv_otf2_take_calls (HvOtf2Reader *self, const HvOtf2Call *calls, gsize n)
{
  for (gsize i = 0; i < n && (i += take_usual_calls (self, calls + i, n - i)) < n; i++) {
    if (calls[i].is_leave)
      on_leave (0, calls[i].stamp, 0, self, NULL, calls[i].region);
    else
      enter_anew (self, &calls[i]);
  }
}

static const HvOtf2CallingContext *
get_context (const HvOtf2Reader *self, guint32 index)
{
  return hv_otf2_table_at (&self->definitions->calling_contexts, index);
}

/* The path of the calling context at `index`, which may be HV_NONE. */
static HvPath
get_path (HvOtf2Reader *self, guint32 index)
{
  for (; index != HV_NONE && self->known_paths[index].owner != self->owner;
       index = get_context (self, index)->parent_index)
    g_array_append_val (self->chain, index);

  HvPath path = index != HV_NONE ? self->known_paths[index].path : HV_PATH_IDLE;
  while (self->chain->len > 0) {
    index = g_array_index (self->chain, guint32, self->chain->len - 1);
    g_array_set_size (self->chain, self->chain->len - 1);

    const HvOtf2CallingContext *context = get_context (self, index);
    path = hv_stream_call_from (self->stream, path, context->function, context->call_file, context->call_line,
                                0);
    self->known_paths[index] = (HvOtf2KnownPath){self->owner, path};
  }
  return path;
}

/* The function and path of a calling context; `caller` gets the path of its parent. */
static HvOtf2Frame
find_frame (HvOtf2Reader *self, OTF2_CallingContextRef id, HvPath *caller)
{
  guint32 index = hv_otf2_table_index (&self->definitions->calling_contexts, id);
  HvFunctionId unknown = self->trace->unknown_function;

  if (index == HV_NONE) {
    self->oddities[HV_OTF2_UNDEFINED]++;
    *caller = HV_PATH_IDLE;
    return (HvOtf2Frame){unknown, hv_stream_call (self->stream, HV_PATH_IDLE, unknown)};
  }
  *caller = get_path (self, get_context (self, index)->parent_index);
  return (HvOtf2Frame){get_context (self, index)->function, get_path (self, index)};
}

static OTF2_CallbackCode
on_context_enter (HV_OTF2_EVENT, OTF2_CallingContextRef context, G_GNUC_UNUSED uint32_t unwind_distance)
{
  HvOtf2Reader *self = hv_otf2_advance (data, stamp);
  HvPath caller;
  HvOtf2Frame frame = find_frame (self, context, &caller);

  enter (self, frame.function, frame.path, attributes);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_context_leave (HV_OTF2_EVENT, OTF2_CallingContextRef context)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  HvPath caller;
  HvOtf2Frame frame = find_frame (self, context, &caller);

  leave (self, frame.function, caller);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_sample (HV_OTF2_EVENT, OTF2_CallingContextRef context, G_GNUC_UNUSED uint32_t unwind_distance,
           OTF2_InterruptGeneratorRef generator_id)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  const HvOtf2Generator *generator = hv_otf2_table_find (&self->definitions->generators, generator_id);
  HvPath caller;
  HvPath path =
      context != OTF2_UNDEFINED_CALLING_CONTEXT ? find_frame (self, context, &caller).path : HV_PATH_IDLE;

  hv_stream_sample (self->stream, self->now, path);
  if (path != HV_PATH_IDLE && self->trace->samples != HV_NONE)
    hv_stream_book_cost (self->stream, self->now, path, self->trace->samples, 1);
  if (path != HV_PATH_IDLE && generator != NULL)
    hv_stream_book_cost (self->stream, self->now, path, generator->metric, generator->period);

  /* The time of an instrumented call is measured, and an estimate must not take it away. */
  if (self->depth == 0)
    self->current = path;
  else if (path != self->current)
    hv_stream_move (self->stream, self->now, self->current);
  return OTF2_CALLBACK_SUCCESS;
}

void
hv_otf2_listen_to_calls (HvOtf2Callbacks *callbacks)
{
  callbacks->Enter = on_enter;
  callbacks->Leave = on_leave;
  callbacks->CallingContextEnter = on_context_enter;
  callbacks->CallingContextLeave = on_context_leave;
  callbacks->CallingContextSample = on_sample;
}
