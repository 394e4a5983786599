/* Makes slices of begins and ends. */
#include "importers/chrome/trace.h"

/* How far down the stack an end looks for its name. */
#define MAX_SEARCH 1024

typedef struct {
  HvChromeSlice slice; /* its end is the one that it gets if the file has none */
  HvStringId name;
} Open;

typedef struct {
  HvChromeTrace *trace;
  GArray *stack;
  guint64 place;
  guint64 n_unopened, n_renamed, n_unclosed;
} Pairer;

static Open *
get_open (const Pairer *self, guint index)
{
  return &g_array_index (self->stack, Open, index);
}

static void
begin (Pairer *self, const HvChromeEdge *edge)
{
  Open open = {{edge->lane, edge->function, edge->time, self->trace->end, edge->family, ++self->place,
                .attributes = {edge->attributes}},
               edge->name};

  g_array_append_val (self->stack, open);
}

static void
end (Pairer *self, guint index, const HvChromeEdge *edge)
{
  HvChromeSlice *slice = &get_open (self, index)->slice;

  slice->end = edge->time;
  slice->closed = ++self->place;
  slice->attributes[1] = edge->attributes;
  hv_sorter_add (self->trace->paired_slices, slice);
  g_array_remove_index (self->stack, index);
  for (; index < self->stack->len; index++)
    get_open (self, index)->slice.end = MIN (get_open (self, index)->slice.end, edge->time);
}

static void
end_all (Pairer *self)
{
  self->n_unclosed += self->stack->len;
  for (guint i = self->stack->len; i-- > 0;) {
    get_open (self, i)->slice.closed = ++self->place;
    hv_sorter_add (self->trace->paired_slices, &get_open (self, i)->slice);
  }
  g_array_set_size (self->stack, 0);
}

static guint
find_open (const Pairer *self, HvStringId name)
{
  for (guint i = self->stack->len; i-- > 0 && self->stack->len - i <= MAX_SEARCH;)
    if (name == 0 || get_open (self, i)->name == name)
      return i;
  return HV_NONE;
}

/* A writer that sorts by time alone may put the end of an empty slice before its begin. */
static gboolean
is_own_begin (const HvChromeEdge *next, const HvChromeEdge *edge)
{
  return next != NULL && !next->is_end && next->lane == edge->lane && next->family == edge->family &&
         next->time == edge->time && next->name == edge->name;
}

static void
take_end (Pairer *self, const HvChromeEdge *edge)
{
  guint index = find_open (self, edge->name);
  const HvChromeEdge *next = hv_sorter_peek (self->trace->edges);

  if (index == HV_NONE && is_own_begin (next, edge)) {
    begin (self, next);
    hv_sorter_drop (self->trace->edges);
  } else if (self->stack->len == 0) {
    self->n_unopened++;
    return;
  } else {
    self->n_renamed += index == HV_NONE;
  }
  end (self, MIN (index, self->stack->len - 1), edge);
}

gboolean
hv_chrome_trace_pair_edges (HvChromeTrace *self, GError **error)
{
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Open));
  Pairer pairer = {self, stack};
  HvChromeEdge edge = {0};

  hv_job_begin (hv_writer_get_job (self->writer), "Pairing events", hv_sorter_count (self->edges));
  for (const HvChromeEdge *next; (next = hv_sorter_peek (self->edges)) != NULL;) {
    if (next->lane != edge.lane || next->family != edge.family)
      end_all (&pairer);
    edge = *next;
    hv_sorter_drop (self->edges);
    if (edge.is_end)
      take_end (&pairer, &edge);
    else
      begin (&pairer, &edge);
  }
  end_all (&pairer);

  hv_writer_note (self->writer, HV_SEVERITY_WARNING, "end_without_begin", pairer.n_unopened,
                  "end events that follow no begin were skipped");
  hv_writer_note (self->writer, HV_SEVERITY_INFO, "end_of_other_name", pairer.n_renamed,
                  "end events that name no open slice closed the innermost");
  hv_writer_note (self->writer, HV_SEVERITY_WARNING, "unfinished_slice", pairer.n_unclosed,
                  "slices without an end last until their caller or the trace ends");
  return hv_sorter_check (self->edges, error);
}
