/* A database from a stranger, whose checksums are right. The input picks a sample and a command, and then
 * lists damage. That is done on the way from the file to the decoders, where the linker lets these functions
 * in. */
#include "tests/fuzz/targets.h"

#include "db/store/codec.h"
#include "tests/fuzz/program.h"

typedef enum {
  PLACE_PACKED,
  PLACE_NOISE,
  PLACE_COLUMN,
  N_PLACES,
} Place;

typedef struct {
  guint8 place;
  guint8 chunk; /* a hash of its offset; for a column, how far the value is shifted */
  guint8 position[2];
  guint8 value;
} Damage;

static const Damage *damages;
static gsize n_damages;
static guint n_columns_read;

gboolean __real_hv_unpacker_load (HvUnpacker *self, HvStore *store, HvBlob blob, GError **error);
gboolean __wrap_hv_unpacker_load (HvUnpacker *self, HvStore *store, HvBlob blob, GError **error);
sqlite3_int64 __real_sqlite3_column_int64 (sqlite3_stmt *statement, int column);
sqlite3_int64 __wrap_sqlite3_column_int64 (sqlite3_stmt *statement, int column);

static guint
get_position (const Damage *damage)
{
  return damage->position[0] << 8 | damage->position[1];
}

gboolean
__wrap_hv_unpacker_load (HvUnpacker *self, HvStore *store, HvBlob blob, GError **error)
{
  if (!__real_hv_unpacker_load (self, store, blob, error))
    return FALSE;
  for (const Damage *damage = damages; damage != NULL && damage < damages + n_damages; damage++) {
    Place place = damage->place % N_PLACES;
    HvCursor *part = place == PLACE_NOISE ? hv_unpacker_get_noise (self) : hv_unpacker_get_cursor (self);

    if (place != PLACE_COLUMN && damage->chunk % 61 == blob.offset % 61 && part->size > 0)
      ((guint8 *) part->data)[get_position (damage) % part->size] = damage->value;
  }
  return TRUE;
}

sqlite3_int64
__wrap_sqlite3_column_int64 (sqlite3_stmt *statement, int column)
{
  guint count = g_atomic_int_add (&n_columns_read, 1);

  for (const Damage *damage = damages; damage != NULL && damage < damages + n_damages; damage++)
    if (damage->place % N_PLACES == PLACE_COLUMN && get_position (damage) % 1024 == count)
      return (gint8) damage->value *
             (G_GINT64_CONSTANT (1) << (damage->chunk < 128 ? 0 : damage->chunk % 57));
  return __real_sqlite3_column_int64 (statement, column);
}

void
fuzz_database (const guint8 *data, gsize size)
{
  if (size < 2)
    return;

  const char *database = fuzz_get_sample (data[0]);
  damages = (const Damage *) (data + 2);
  n_damages = (size - 2) / sizeof (Damage);
  n_columns_read = 0;
  fuzz_read_database (database, data[1]);
  damages = NULL;
}
