/* A worker's records wait in its outbox. A full one is sorted and becomes a run for each of its buckets, and
 * a reader merges a bucket's runs. In a run all is pairs of numbers: the key less the one before it, the
 * size of the other numbers and whether their count is odd, and those. */
#include "db/waits/mailbox.h"

#include "base/bytes.h"
#include "base/clones.h"
#include "db/store/codec.h"
#include "db/trace/hooks-private.h"

#define OUTBOX_BYTES ((gsize) 24 << 20) /* of all workers together */
#define READ_BYTES ((gsize) 32 << 10)
#define MAX_PAIR ((gsize) 17)
#define MAX_HEADER (2 * MAX_PAIR)
#define INSERTION_BLOCK ((gsize) 8)

typedef struct {
  HvSortKey key;
  guint32 offset;
  guint32 size : 31, is_odd : 1;
} Entry;

typedef struct {
  GByteArray *bodies;
  Entry *entries;
  guint32 *buckets;
  gsize n, used;
  guint8 own_cache_line[88];
} Outbox;

typedef struct {
  guint64 offset;
  guint32 size;
  guint32 previous; /* of the bucket, or HV_NONE */
} Run;

struct _HvMailbox {
  HvSpill *spill;
  HvStore *store;
  guint n_workers, n_times;
  guint32 n_buckets;
  gsize max_entries, max_bytes;
  Outbox *outboxes;

  GMutex lock;
  GArray *runs;
  guint32 *last_runs;
  gint64 *counts;
};

HvMailbox *
hv_mailbox_new (HvWriter *writer, guint n_workers, guint32 n_buckets, guint n_times)
{
  HvMailbox *self = g_new0 (HvMailbox, 1);

  self->spill = hv_writer_get_spill (writer);
  self->store = hv_writer_get_store (writer);
  self->n_workers = n_workers;
  self->n_times = n_times;
  self->n_buckets = n_buckets;
  self->max_bytes = OUTBOX_BYTES / 2 / MIN (n_workers, 4);
  self->max_entries = self->max_bytes / (2 * sizeof (Entry));
  self->outboxes = g_new0 (Outbox, n_workers);
  self->runs = g_array_new (FALSE, FALSE, sizeof (Run));
  self->last_runs = memset (g_new (guint32, (gsize) n_buckets + 1), 0xff, n_buckets * sizeof (guint32));
  self->counts = g_new0 (gint64, n_buckets);
  g_mutex_init (&self->lock);
  return self;
}

static void
outbox_clear (Outbox *self)
{
  g_clear_pointer (&self->bodies, g_byte_array_unref);
  g_clear_pointer (&self->entries, g_free);
  g_clear_pointer (&self->buckets, g_free);
}

void
hv_mailbox_free (HvMailbox *self)
{
  for (guint i = 0; i < self->n_workers; i++)
    outbox_clear (&self->outboxes[i]);
  g_mutex_clear (&self->lock);
  g_array_unref (self->runs);
  g_free (self->outboxes);
  g_free (self->last_runs);
  g_free (self->counts);
  g_free (self);
}

/* By its size in bytes, a number is stored with this much more, so that it is not negative. */
static const guint64 biases[] = {0,
                                 0x80,
                                 0x8000,
                                 0x800000,
                                 0x80000000,
                                 0x8000000000,
                                 0x800000000000,
                                 0x80000000000000,
                                 0x8000000000000000};

static inline guint
put_number (guint8 *out, guint64 number)
{
  guint size = (71 - (guint) __builtin_clzll (hv_zigzag ((gint64) number) | 1)) / 8 - (number == 0);
  guint64 word = GUINT64_TO_LE (number + biases[size]);

  memcpy (out, &word, sizeof word);
  return size;
}

static inline guint64
take_number (const guint8 *in, guint size)
{
  return hv_bytes_peek (in, size) - biases[size];
}

/* A byte has the sizes of the two numbers that follow it, so that no branch depends on them. Both functions
 * touch up to MAX_PAIR bytes. */
static inline guint8 *
put_pair (guint8 *out, guint64 first, guint64 second)
{
  guint size = put_number (out + 1, first), second_size = put_number (out + 1 + size, second);

  *out = (guint8) (size | second_size << 4);
  return out + 1 + size + second_size;
}

static inline const guint8 *
take_pair (const guint8 *in, guint64 *out)
{
  guint size = *in & 15, second_size = *in >> 4;

  out[0] = take_number (in + 1, size);
  out[1] = take_number (in + 1 + size, second_size);
  return in + 1 + size + second_size;
}

static inline gboolean
precedes (const HvSortKey *a, const HvSortKey *b)
{
  return a->time < b->time || (a->time == b->time && a->rest < b->rest);
}

static void
sort_by_insertion (Entry *entries, gsize n)
{
  for (gsize i = 1; i < n; i++) {
    Entry entry = entries[i];
    gsize k = i;

    for (; k > 0 && precedes (&entry.key, &entries[k - 1].key); k--)
      entries[k] = entries[k - 1];
    entries[k] = entry;
  }
}

/* What is in place at either end is not touched, so records that come nearly in order cost little. */
static void
merge (Entry *first, Entry *middle, const Entry *end, Entry *spare)
{
  Entry *out = middle;

  while (out > first && precedes (&middle->key, &out[-1].key))
    out--;

  const Entry *left = memcpy (spare, out, (gsize) (middle - out) * sizeof *out);
  for (const Entry *left_end = left + (middle - out), *right = middle; left < left_end;)
    *out++ = right < end && precedes (&right->key, &left->key) ? *right++ : *left++;
}

static void
sort_entries (Entry *entries, gsize n, Entry *spare)
{
  for (gsize i = 0; i < n; i += INSERTION_BLOCK)
    sort_by_insertion (entries + i, MIN (INSERTION_BLOCK, n - i));
  for (gsize width = INSERTION_BLOCK; width < n; width *= 2)
    for (gsize i = 0; i + width < n; i += 2 * width)
      merge (entries + i, entries + i + width, entries + MIN (i + 2 * width, n), spare);
}

static guint8 *
encode_run (guint8 *out, const Entry *entries, gsize n, const guint8 *bodies)
{
  HvSortKey before = {0};

  for (const Entry *entry = entries; entry < entries + n; entry++) {
    out = put_pair (out, (guint64) entry->key.time - (guint64) before.time,
                    (guint64) entry->key.rest - (guint64) before.rest);
    out = put_pair (out, entry->size, entry->is_odd);
    out = mempcpy (out, bodies + entry->offset, entry->size);
    before = entry->key;
  }
  return out;
}

/* Returns the entries by bucket, and sets `ends` to where each bucket's end. */
static Entry *
group_entries (const HvMailbox *self, const Outbox *box, guint32 *ends)
{
  Entry *grouped = g_new (Entry, box->n);

  for (gsize i = 0; i < box->n; i++)
    ends[box->buckets[i] + 1]++;
  for (guint32 b = 0; b < self->n_buckets; b++)
    ends[b + 1] += ends[b];
  for (gsize i = 0; i < box->n; i++)
    grouped[ends[box->buckets[i]]++] = box->entries[i];
  return grouped;
}

G_GNUC_NO_INLINE static void
flush (HvMailbox *self, Outbox *box)
{
  g_autofree guint32 *ends = g_new0 (guint32, (gsize) self->n_buckets + 1);
  g_autofree guint32 *sizes = g_new (guint32, self->n_buckets);
  g_autofree Entry *grouped = group_entries (self, box, ends);
  g_autofree guint8 *coded = g_malloc (box->used + box->n * MAX_HEADER);
  guint8 *out = coded;

  for (guint32 b = 0, first = 0; b < self->n_buckets; first = ends[b++]) {
    guint8 *start = out;

    sort_entries (grouped + first, ends[b] - first, box->entries);
    out = encode_run (out, grouped + first, ends[b] - first, box->bodies->data);
    sizes[b] = (guint32) (out - start);
  }

  guint64 offset = hv_spill_append (self->spill, coded, (gsize) (out - coded));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  for (guint32 b = 0, first = 0; b < self->n_buckets; offset += sizes[b], first = ends[b++])
    if (sizes[b] > 0) {
      g_array_append_vals (self->runs, &(Run){offset, sizes[b], self->last_runs[b]}, 1);
      self->last_runs[b] = self->runs->len - 1;
      self->counts[b] += ends[b] - first;
    }
  box->n = box->used = 0;
}

static inline guint64
get_number (const HvSortKey *key, gsize i, gsize n_times)
{
  guint64 number;

  memcpy (&number, (const guint8 *) (key + 1) + i * sizeof number, sizeof number);
  return number - (i < n_times ? (guint64) key->time : 0);
}

HV_BIT_HEAVY void
hv_mailbox_add (HvMailbox *self, guint worker, guint32 bucket, const void *record, gsize size)
{
  Outbox *box = &self->outboxes[worker];
  const HvSortKey *key = record;
  gsize n = (size - sizeof *key) / sizeof (gint64);

  if (G_UNLIKELY (box->entries == NULL)) {
    box->bodies = g_byte_array_sized_new ((guint) self->max_bytes);
    box->entries = g_new (Entry, self->max_entries);
    box->buckets = g_new (guint32, self->max_entries);
  }
  if (box->used + (n / 2 + 1) * MAX_PAIR > box->bodies->len)
    g_byte_array_set_size (box->bodies, (guint) (box->used + n / 2 * MAX_PAIR + READ_BYTES));

  guint8 *start = box->bodies->data + box->used;
  guint8 *out = start;
  gsize i = 0;
  for (gsize n_times = self->n_times; i < MIN (n_times, n - n % 2); i += 2)
    out = put_pair (out, get_number (key, i, n_times), get_number (key, i + 1, n_times));
  for (; i + 1 < n; i += 2)
    out = put_pair (out, get_number (key, i, 0), get_number (key, i + 1, 0));
  if (i < n)
    out = put_pair (out, get_number (key, i, self->n_times), 0);
  box->buckets[box->n] = bucket;
  box->entries[box->n++] = (Entry){*key, (guint32) box->used, (guint32) (out - start), n % 2};
  box->used += (gsize) (out - start);
  if (box->n == self->max_entries || box->used >= self->max_bytes)
    flush (self, box);
}

void
hv_mailbox_seal (HvMailbox *self)
{
  for (Outbox *box = self->outboxes; box < self->outboxes + self->n_workers; box++) {
    if (box->n > 0)
      flush (self, box);
    outbox_clear (box);
  }
}

gint64
hv_mailbox_count (const HvMailbox *self, guint32 bucket)
{
  return self->counts[bucket];
}

/* A run that is being read, and the header of its next record. */
typedef struct {
  HvSortKey key;
  gsize size;
  guint32 is_odd;
  guint32 age;
  Run unread;
  guint8 *buffer;
  gsize capacity;
  const guint8 *at, *end;
} Source;

struct _HvSorted {
  HvMailbox *mailbox;
  GArray *sources;
  Source **heap;
  guint n;
  guint64 *record;
  gsize capacity, size;
};

G_GNUC_NO_INLINE static gboolean
refill (HvSorted *self, Source *source, gsize size)
{
  gsize kept = (gsize) (source->end - source->at);
  GError *error = NULL;

  if (kept > 0)
    memmove (source->buffer, source->at, kept);
  if (size > source->capacity) {
    source->capacity = MIN (size + READ_BYTES, kept + source->unread.size);
    source->buffer = g_realloc (source->buffer, source->capacity + MAX_PAIR);
  }

  guint32 more = (guint32) MIN (source->capacity - kept, source->unread.size);
  if (!hv_spill_read (self->mailbox->spill, source->unread.offset, source->buffer + kept, more, &error)) {
    hv_store_keep_error (self->mailbox->store, error);
    return FALSE;
  }
  source->unread.offset += more;
  source->unread.size -= more;
  source->at = source->buffer;
  source->end = source->buffer + kept + more;
  return TRUE;
}

/* Buffers `size` bytes, or all that is left. */
static inline gboolean
fill (HvSorted *self, Source *source, gsize size)
{
  return G_LIKELY ((gsize) (source->end - source->at) >= size) || source->unread.size == 0 ||
         refill (self, source, size);
}

/* FALSE at the run's end. */
static inline gboolean
read_header (HvSorted *self, Source *source)
{
  guint64 steps[2], form[2];

  if (!fill (self, source, MAX_HEADER) || source->at == source->end)
    return FALSE;
  source->at = take_pair (take_pair (source->at, steps), form);
  source->key.time = (gint64) ((guint64) source->key.time + steps[0]);
  source->key.rest = (gint64) ((guint64) source->key.rest + steps[1]);
  source->size = form[0];
  source->is_odd = (guint32) form[1];
  return fill (self, source, source->size);
}

static inline gboolean
comes_first (const Source *a, const Source *b)
{
  if (a->key.time != b->key.time)
    return a->key.time < b->key.time;
  return a->key.rest != b->key.rest ? a->key.rest < b->key.rest : a->age < b->age;
}

static void
sift (HvSorted *self, guint i)
{
  Source **heap = self->heap;
  Source *source = heap[i];

  for (guint child; (child = 2 * i + 1) < self->n; i = child) {
    child += child + 1 < self->n && comes_first (heap[child + 1], heap[child]);
    if (!comes_first (heap[child], source))
      break;
    heap[i] = heap[child];
  }
  heap[i] = source;
}

HvSorted *
hv_sorted_new (HvMailbox *mailbox, guint32 bucket)
{
  HvSorted *self = g_new0 (HvSorted, 1);
  const Run *runs = (const Run *) (gpointer) mailbox->runs->data;

  self->mailbox = mailbox;
  self->sources = g_array_new (FALSE, FALSE, sizeof (Source));
  for (guint32 r = mailbox->last_runs[bucket]; r != HV_NONE; r = runs[r].previous)
    g_array_append_vals (self->sources, &(Source){.age = r, .unread = runs[r]}, 1);
  self->heap = g_new (Source *, self->sources->len);
  for (guint i = 0; i < self->sources->len; i++)
    if (read_header (self, &g_array_index (self->sources, Source, i)))
      self->heap[self->n++] = &g_array_index (self->sources, Source, i);
  for (guint i = self->n / 2; i-- > 0;)
    sift (self, i);
  return self;
}

void
hv_sorted_free (HvSorted *self)
{
  for (guint i = 0; i < self->sources->len; i++)
    g_free (g_array_index (self->sources, Source, i).buffer);
  g_array_unref (self->sources);
  g_free (self->heap);
  g_free (self->record);
  g_free (self);
}

static void
drop_first (HvSorted *self)
{
  Source *source = self->heap[0];

  source->at += source->size;
  if (!read_header (self, source))
    self->heap[0] = self->heap[--self->n];
  if (self->n > 1)
    sift (self, 0);
}

const void *
hv_sorted_next (HvSorted *self)
{
  if (self->n == 0)
    return NULL;

  Source *source = self->heap[0];
  if (2 * source->size + 2 > self->capacity) {
    self->capacity = 4 * source->size + 2;
    self->record = g_renew (guint64, self->record, self->capacity);
  }

  guint64 *numbers = mempcpy (self->record, &source->key, sizeof source->key);
  gsize n = 0;
  for (const guint8 *at = source->at, *end = at + source->size; at < end; n += 2)
    at = take_pair (at, numbers + n);
  n -= source->is_odd;
  for (gsize i = 0, n_times = MIN (self->mailbox->n_times, n); i < n_times; i++)
    numbers[i] += (guint64) source->key.time;
  self->size = sizeof source->key + n * sizeof *numbers;
  drop_first (self);
  return self->record;
}

const void *
hv_sorted_skip (HvSorted *self, gint64 n)
{
  for (; n > 0 && self->n > 0; n--)
    drop_first (self);
  return hv_sorted_next (self);
}

gsize
hv_sorted_get_size (const HvSorted *self)
{
  return self->size;
}
