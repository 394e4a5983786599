/* The parts under a trace's storage, and what becomes of a damaged one. */
#include "tests/trace/fixture.h"

#include "base/error.h"
#include "db/sql/query.h"
#include "db/trace/clock-private.h"
#include "db/trace/digest-private.h"
#include "db/trace/entry-private.h"
#include "db/trace/hooks-private.h"
#include "db/trace/map.h"
#include "db/trace/raster-private.h"
#include "db/trace/reader-private.h"
#include "db/trace/sampler.h"

#include <zlib.h>

static gint64
random_bits (guint n)
{
  guint64 bits = (guint64) (guint32) g_test_rand_int () << 32 | (guint32) g_test_rand_int ();

  return n == 0 ? 0 : (gint64) (bits >> (64 - n));
}

static void
test_clock (void)
{
  static const guint64 rates[] = {1, 3, 1000000, 1000000000, 1995386627, 2000000000, 6000000000, G_MAXUINT64};

  for (gsize i = 0; i < G_N_ELEMENTS (rates); i++) {
    HvClock clock = hv_clock_for_rate (rates[i]);

    for (guint k = 0; k < 20000; k++) {
      guint64 any = (guint64) random_bits (k % 65), ticks = MIN (any, clock.max_ticks);
      HvWide exact = ((HvWide) ticks * 2 * NS_PER_SECOND + rates[i]) / ((HvWide) rates[i] * 2);

      g_assert_cmpint (hv_clock_to_ns (&clock, ticks), ==, (gint64) exact);
      g_assert_cmpint ((gint64) exact, <, HV_MAX_TIME);
    }
  }
}

static void
test_map (void)
{
  guint32 expected[500];
  g_auto (HvMap) map;

  memset (expected, 0xff, sizeof expected);
  hv_map_init (&map);
  for (guint32 i = 0; i < 100000; i++) {
    guint64 k = (guint64) random_between (0, G_N_ELEMENTS (expected) - 1), key = k * k * k - 1;

    g_assert_cmpuint (hv_map_take (&map, key), ==, expected[k]);
    expected[k] = g_test_rand_bit () ? i : HV_NONE;
    if (expected[k] != HV_NONE)
      hv_map_insert (&map, key, i);
  }
}

static void
test_depths (void)
{
  for (guint round = 0; round < 3000; round++) {
    guint8 kinds[40];
    HvChanges changes = {round % G_N_ELEMENTS (kinds), .kind = kinds};
    HvChunkInfo info = {.depth = 50, .lowest = 50};

    for (guint i = 1; i <= changes.n; i++) {
      kinds[i] = (guint8) random_between (0, HV_N_CHANGE_KINDS - 1);
      info.depth += (kinds[i] == HV_CHANGE_ENTER) - (kinds[i] == HV_CHANGE_LEAVE);
      info.lowest = MIN (info.lowest, info.depth);
    }
    g_assert_true (hv_changes_have_depths (&changes, 50, &info));
    *(g_test_rand_bit () ? &info.depth : &info.lowest) += g_test_rand_bit () ? 1 : -1;
    g_assert_false (hv_changes_have_depths (&changes, 50, &info));
  }
}

static gint64
random_or_full (guint bits)
{
  return bits > 0 && random_between (0, 3) == 0 ? (gint64) (G_MAXUINT64 >> (64 - bits)) : random_bits (bits);
}

/* No field has more than `bits` bits. */
static void
make_entry (HvEntry *entry, guint bits, guint64 place)
{
  entry->begin = random_or_full (MIN (bits, 62));
  entry->end = random_or_full (MIN (bits, 62));
  entry->place = place;
  entry->bytes = random_or_full (bits);
  entry->peer = (gint32) random_or_full (bits);
  entry->communicator = (guint32) random_or_full (bits);
  entry->tag = (guint32) random_or_full (bits);
  entry->begin_tie = (guint16) random_or_full (bits);
  entry->end_tie = (guint16) random_or_full (bits);
  entry->flags = (guint8) random_or_full (bits);
}

static void
test_entries (void)
{
  for (guint round = 0; round < 3 * 65; round++) {
    guint bits = round / 3, n = round % 3 == 2 ? HV_MAX_SERIES : round % 3 + 1;
    g_autofree HvEntry *entries = g_new0 (HvEntry, n);
    g_autofree guint32 *order = g_new (guint32, n);
    g_autofree guint8 *bytes = g_malloc0 (n * HV_MAX_ENTRY_SIZE);
    HvEntry before = {0}, found[7];
    guint64 place = 0;

    for (guint i = 0; i < n; i++) {
      order[i] = n - 1 - i;
      place += 1 + (guint64) random_or_full (MIN (bits, 55));
      make_entry (&entries[order[i]], bits, place);
    }

    const guint8 *end = hv_entries_pack (entries, order, n, &before, bytes);
    HvEntrySeries series = hv_entry_series (bytes, &before);
    for (guint i = 0; i < n;) {
      guint n_found = hv_entry_series_read (&series, end, found, G_N_ELEMENTS (found));

      g_assert_cmpuint (n_found, ==, MIN (n - i, G_N_ELEMENTS (found)));
      for (guint k = 0; k < n_found; k++, i++)
        g_assert_cmpmem (&found[k], sizeof *found, &entries[order[i]], sizeof *found);
    }
    g_assert_true (series.at == end);
  }
}

/* Each row of the digest has the messages with its key: their receiver, or with `has_classes` one of those.
 */
static void
check_digest (const HvRows *digest, gboolean has_classes, const HvMessageRow *messages, gsize n)
{
  gint64 n_filed = 0;

  for (gsize r = 0; r < digest->n; r++) {
    const HvTraffic *found = (const HvTraffic *) hv_rows_get (digest, r);
    HvTraffic sum = {found->receiver, .min_bytes = G_MAXINT64};

    for (const HvMessageRow *m = messages; m < messages + n; m++) {
      gint64 time = m->received - m->sent;

      if ((has_classes ? hv_message_get_class (m, found->receiver >> 32) : m->receiver) != found->receiver)
        continue;
      sum.count++;
      sum.bytes += m->bytes;
      sum.min_bytes = MIN (sum.min_bytes, m->bytes);
      sum.max_bytes = MAX (sum.max_bytes, m->bytes);
      if ((m->flags & HV_MESSAGE_MATCHED) == 0)
        continue;
      sum.min_time = sum.n_matched++ == 0 ? time : MIN (sum.min_time, time);
      sum.max_time = MAX (sum.max_time, time);
      sum.time += time;
      sum.matched_bytes += m->bytes;
    }
    g_assert_cmpmem (found, sizeof sum, &sum, sizeof sum);
    n_filed += sum.count;
  }
  g_assert_cmpint (n_filed, ==, n * (has_classes ? HV_N_CLASS_KINDS : 1));
}

/* From a few kinds of message that repeat to hardly two that are alike. */
static void
test_message_digests (void)
{
  HvMessageRow messages[HV_EVENT_CHUNK_SIZE];

  for (guint bits = 0; bits <= 12; bits++) {
    g_auto (HvRows) traffic = hv_rows_for_layout (hv_track_kind_get_layout (HV_TRACK_TRAFFIC));
    g_auto (HvRows) classes = hv_rows_for_layout (hv_track_kind_get_layout (HV_TRACK_CLASSES));

    for (gsize i = 0; i < G_N_ELEMENTS (messages); i++) {
      gboolean is_matched = random_between (0, 3) > 0;

      messages[i] = (HvMessageRow){.sent = (gint64) i,
                                   .received = (gint64) i + (is_matched ? random_between (1, 1000) : 0),
                                   .receiver = random_bits (bits / 2),
                                   .communicator = random_bits (bits % 2),
                                   .tag = G_MAXUINT32 - random_bits (bits),
                                   .bytes = random_bits ((guint) random_between (0, 2 + 4 * bits)),
                                   .flags = is_matched ? HV_MESSAGE_MATCHED : 0};
    }
    hv_digest_messages (&traffic, &classes, messages, G_N_ELEMENTS (messages));
    check_digest (&traffic, FALSE, messages, G_N_ELEMENTS (messages));
    check_digest (&classes, TRUE, messages, G_N_ELEMENTS (messages));
  }
}

/* Any numbers come back, whether or not they are what their column's letter expects. */
static void
test_rows (void)
{
  static const char layout[] = "tkoqpnr";
  g_autoptr (Fixture) fixture = fixture_new (1, 1, 0, 1);
  HvEncoder encoder = {hv_writer_get_store (fixture->writer), hv_packer_new (), hv_noise_new ()};
  HvDecoder decoder = {hv_unpacker_new (), hv_noise_new ()};

  for (guint round = 0; round < 130; round++) {
    g_auto (HvRows) rows = hv_rows_for_layout (layout);
    g_auto (HvRows) copy = hv_rows_for_layout (layout);
    gsize n = round % 10 == 0 ? 5000 : (gsize) random_between (1, 300);
    HvBlob blob;

    hv_rows_reserve (&rows, n);
    for (rows.n = 0; rows.n < n; rows.n++)
      for (guint c = 0; c < rows.width; c++) {
        guint n_bits = random_between (0, 50) == 0 ? random_between (0, 64) * (round % 2) : round / 2;
        gint64 value = (gint64) ((guint64) random_bits (n_bits) * (round % 3 == 0 ? 1000 : 1));

        hv_rows_get (&rows, rows.n)[c] =
            layout[c] == 'r' && round % 4 < 2 ? hv_real_to_bits ((double) value) : value;
      }
    blob = hv_rows_store (&rows, layout, &encoder);
    g_assert_true (hv_store_flush (encoder.store, NULL));
    g_assert_true (hv_unpacker_load (decoder.unpacker, encoder.store, blob, NULL));
    hv_rows_unpack (&copy, layout, n, &decoder);
    g_assert_true (hv_unpacker_check (decoder.unpacker, NULL));
    g_assert_cmpmem (copy.values, n * rows.width * sizeof (gint64), rows.values,
                     n * rows.width * sizeof (gint64));
  }
  hv_packer_free (encoder.packer);
  hv_noise_free (encoder.noise);
  hv_unpacker_free (decoder.unpacker);
  hv_noise_free (decoder.noise);
}

/* The rows of a range come back, with the spared column as its base. */
static void
test_part_of_rows (void)
{
  static const char layout[] = "toqkpn", sparing[] = "toQkpn";
  g_autoptr (Fixture) fixture = fixture_new (1, 1, 0, 1);
  HvEncoder encoder = {hv_writer_get_store (fixture->writer), hv_packer_new (), hv_noise_new ()};
  HvDecoder decoder = {hv_unpacker_new (), hv_noise_new ()};

  hv_packer_make_quick (encoder.packer);
  for (guint round = 0; round < 60; round++) {
    g_auto (HvRows) rows = hv_rows_for_layout (layout);
    g_auto (HvRows) part = hv_rows_for_layout (layout);
    gsize n = round % 10 == 0 ? 9000 : (gsize) random_between (2, 300), n_found = 0;
    gint64 time = 0, first = random_between (-5, (gint64) n * 2),
           last = first + random_between (0, (gint64) n);

    for (gsize i = 0; i < n; i++) {
      gint64 *row = hv_rows_add (&rows);

      row[0] = time += i == 1 ? 1 : random_between (0, 3);
      for (guint c = 1; c < rows.width; c++)
        row[c] = (c < 3 ? time : 0) + random_between (0, round >> c % 3 & 1 ? 1000 : 0);
    }

    HvBlob blob = hv_rows_store (&rows, layout, &encoder);
    g_assert_true (hv_store_flush (encoder.store, NULL));
    g_assert_true (hv_unpacker_load (decoder.unpacker, encoder.store, blob, NULL));
    hv_rows_unpack_part (&part, sparing, n, first, last, &decoder);
    g_assert_true (hv_unpacker_check (decoder.unpacker, NULL));
    for (gsize i = 0; i < n; i++) {
      gint64 *row = hv_rows_get (&rows, i);

      if (row[0] < first || row[0] > last)
        continue;
      row[2] = row[1];
      g_assert_cmpuint (n_found, <, part.n);
      g_assert_cmpmem (hv_rows_get (&part, n_found), rows.width * sizeof *row, row, rows.width * sizeof *row);
      n_found++;
    }
    g_assert_cmpuint (part.n, ==, n_found);
  }
  hv_packer_free (encoder.packer);
  hv_noise_free (encoder.noise);
  hv_unpacker_free (decoder.unpacker);
  hv_noise_free (decoder.noise);
}

static void
test_raster (void)
{
  enum {
    N_STRETCHES = 60,
    N_CELLS = 10,
    N_PATHS = 4
  };
  g_auto (HvShares) shares = {0};

  for (guint i = 0; i < N_PATHS; i++)
    hv_shares_add_path (&shares, HV_GROUP_APPLICATION);
  for (guint round = 0; round < 2000; round++) {
    gint64 time[N_STRETCHES + 1] = {random_between (0, 50)}, edges[N_CELLS + 1] = {random_between (0, 50)};
    HvPath path[N_STRETCHES], winners[N_CELLS];
    gsize cut = (gsize) random_between (0, N_STRETCHES);
    HvPixelSpan spans[N_CELLS + 1];
    HvRaster raster;

    for (guint i = 0; i < N_STRETCHES; i++) {
      time[i + 1] = time[i] + random_between (1, 6);
      path[i] = random_between (0, 1) * random_between (0, N_PATHS - 1);
    }
    for (guint i = 0; i < N_CELLS; i++)
      edges[i + 1] = edges[i] + random_between (1, round % 2 == 0 ? 40 : 4);
    raster = hv_raster (&shares, edges, spans, N_CELLS);
    hv_raster_add (&raster, time, path, cut);
    hv_raster_add (&raster, time + cut, path + cut, N_STRETCHES - cut);
    hv_pixel_spans_expand (spans, hv_raster_finish (&raster), winners);

    for (guint cell = 0; cell < N_CELLS; cell++) {
      gint64 share[N_PATHS] = {0}, best = 0;

      for (guint i = 0; i < N_STRETCHES; i++)
        if (path[i] != HV_PATH_IDLE) {
          share[path[i]] += MAX (0, MIN (time[i + 1], edges[cell + 1]) - MAX (time[i], edges[cell]));
          best = MAX (best, share[path[i]]);
        }
      g_assert_cmpint (share[winners[cell]], ==, best);
      g_assert_cmpint (winners[cell] == HV_PATH_IDLE, ==, best == 0);
    }
  }
}

static Fixture *
write_everything (void)
{
  Fixture *fixture = fixture_new (1, 1, 3, NS_PER_SECOND);
  HvCounterId counter = hv_writer_add_counter (fixture->writer, &(HvCounter){"counter"});
  HvStream *stream = hv_stream_new (fixture->writer, 0);

  for (guint64 i = 0; i < 2100; i++) {
    hv_stream_enter (stream, i * 10, call (stream, HV_PATH_IDLE, i % 3));
    if (i < 10) {
      hv_stream_send (stream, i * 10, &(HvEnvelope){.tag = i % 2});
      hv_stream_receive (stream, i * 10 + 1, &(HvEnvelope){.tag = i % 3});
      hv_stream_counter (stream, i * 10 + 1, counter, (double) i);
      hv_stream_attribute (stream, i * 10 + 1, 1, HV_ATTRIBUTE_STRING, i % 2);
    }
    if (i > 1)
      hv_stream_leave (stream, i * 10 + 2 + i % 2, HV_PATH_IDLE);
  }
  end_stream (stream, 30000);
  fixture_finish (fixture);
  return fixture;
}

static gboolean
read_everything (const char *path, GError **error)
{
  g_autoptr (HvDb) db = hv_db_open (path, error);
  g_autoptr (HvQuery) query = NULL;
  gint64 time[4] = {0}, visits[4] = {0};
  HvContextId pixels[10];
  const HvValue *row;

  if (db == NULL)
    return FALSE;
  query = hv_query_new (db,
                        "SELECT (SELECT max(name) FROM slices), (SELECT max(receiver) FROM messages),"
                        " (SELECT max(sender) FROM unmatched_messages), (SELECT max(metric) FROM counters),"
                        " (SELECT max(name || value || context_id) FROM attributes)",
                        NULL, error);
  return query != NULL && hv_query_next (query, &row, error) &&
         hv_trace_sum_contexts (db, NULL, 0, G_MAXINT64, time, visits, NULL, error) &&
         hv_trace_sample_contexts (db, 0, &(HvPixels){0, 30000, G_N_ELEMENTS (pixels)}, pixels, error);
}

/* Of all directories and chunks. */
static GArray *
list_blobs (HvDb *db)
{
  HvTrace *trace = hv_trace_get (db, NULL);
  GArray *blobs = g_array_new (FALSE, FALSE, sizeof (HvBlob));

  for (guint i = 0; i < trace->tracks->len; i++) {
    const HvTrack *track = &g_array_index (trace->tracks, HvTrack, i);
    g_autoptr (HvDirectory) directory = hv_trace_load_directory (trace, track, NULL);

    g_array_append_vals (blobs, &track->directory, 1);
    for (guint32 k = 0; k < directory->n; k++)
      g_array_append_vals (blobs, &(HvBlob){directory->chunks[k].offset, directory->chunks[k].size}, 1);
  }
  return blobs;
}

/* The checksums are made right again, so that the decoders get to see the damage. */
static void
test_damage (void)
{
  g_autoptr (Fixture) fixture = write_everything ();
  g_autoptr (GArray) blobs = list_blobs (fixture->db);
  guint n_refused = 0;
  sqlite3 *connection;
  sqlite3_blob *heap;

  g_clear_pointer (&fixture->db, hv_db_unref);
  g_assert_true (read_everything (fixture->path, NULL));
  g_assert_cmpint (sqlite3_open (fixture->path, &connection), ==, SQLITE_OK);
  sqlite3_exec (connection, "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF", NULL, NULL, NULL);

  for (guint round = 0; round < 400; round++) {
    HvBlob blob = g_array_index (blobs, HvBlob, round % blobs->len);
    g_autofree guint8 *good = g_malloc (blob.size);
    g_autofree guint8 *bad = NULL;
    g_autoptr (GError) error = NULL;
    guint32 checksum;

    g_assert_cmpint (sqlite3_blob_open (connection, "main", "heap", "data", 0, TRUE, &heap), ==, SQLITE_OK);
    g_assert_cmpint (sqlite3_blob_read (heap, good, blob.size, blob.offset), ==, SQLITE_OK);
    bad = g_memdup2 (good, blob.size);
    bad[random_between (0, blob.size - sizeof checksum - 1)] ^= 1 << random_between (0, 7);
    checksum = GUINT32_TO_LE (crc32_z (0, bad, blob.size - sizeof checksum));
    memcpy (bad + blob.size - sizeof checksum, &checksum, sizeof checksum);
    sqlite3_blob_write (heap, bad, blob.size, blob.offset);
    sqlite3_blob_close (heap);

    if (!read_everything (fixture->path, &error)) {
      g_assert_error (error, HV_ERROR, HV_ERROR_CORRUPT);
      g_assert_true (g_str_has_prefix (error->message, fixture->path));
      n_refused++;
    }
    g_assert_cmpint (sqlite3_blob_open (connection, "main", "heap", "data", 0, TRUE, &heap), ==, SQLITE_OK);
    sqlite3_blob_write (heap, good, blob.size, blob.offset);
    sqlite3_blob_close (heap);
  }
  sqlite3_close (connection);
  g_assert_cmpuint (n_refused, >, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/coding/clock", test_clock);
  g_test_add_func ("/coding/map", test_map);
  g_test_add_func ("/coding/depths", test_depths);
  g_test_add_func ("/coding/entries", test_entries);
  g_test_add_func ("/coding/message-digests", test_message_digests);
  g_test_add_func ("/coding/rows", test_rows);
  g_test_add_func ("/coding/part-of-rows", test_part_of_rows);
  g_test_add_func ("/coding/raster", test_raster);
  g_test_add_func ("/coding/damage", test_damage);
  return g_test_run ();
}
