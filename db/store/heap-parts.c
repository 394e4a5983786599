#include "db/store/heap-parts.h"

#include "db/store/store-private.h"

/* A rank has room for 17 TB, or less where offsets would otherwise pass 2^62. */
static guint64
get_first_row (const HvTeam *team)
{
  return team->rank * MIN (G_GUINT64_CONSTANT (1) << 31, (G_GUINT64_CONSTANT (1) << 49) / team->size);
}

void
hv_store_begin_part (HvStore *self, const HvTeam *team)
{
  hv_store_skip_to_row (self, get_first_row (team));
}

static void
receive_row (HvCursor *letter, G_GNUC_UNUSED guint from, gpointer store)
{
  gint64 id;
  int size;

  HV_TAKE (letter, id);
  HV_TAKE (letter, size);
  hv_store_write_row (store, (guint64) id, hv_cursor_take (letter, (guint64) size), (gsize) size);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

static gboolean
send_rows (HvStore *self, sqlite3 *connection, guint64 first, HvMail *mail, HvJob *job, GError **error)
{
  g_autoptr (sqlite3_stmt) rows = NULL;
  int status = sqlite3_prepare_v2 (connection, "SELECT id, data FROM heap WHERE id >= ?", -1, &rows, NULL);

  if (status == SQLITE_OK)
    sqlite3_bind_int64 (rows, 1, (gint64) first);
  while (rows != NULL && (status = sqlite3_step (rows)) == SQLITE_ROW) {
    GByteArray *letter = hv_mail_begin (mail, 0);
    gint64 id = sqlite3_column_int64 (rows, 0);
    const void *data = sqlite3_column_blob (rows, 1);
    int size = sqlite3_column_bytes (rows, 1);

    HV_PUT (letter, id);
    HV_PUT (letter, size);
    hv_parcel_put (letter, data, (gsize) size);
    if (!hv_job_check (job, error) || !hv_mail_send (mail, error))
      return FALSE;
  }
  return status == SQLITE_DONE || hv_store_fail_sqlite (self, connection, error);
}

/* A lead that cannot write stops the others at the next exchange. */
static gboolean
receive_rows (HvStore *self, HvMail *mail, HvJob *job, GError **error)
{
  for (gboolean more = TRUE; more;)
    if (!hv_mail_receive (mail, &more, error) || !hv_store_check (self, error) || !hv_job_check (job, error))
      return FALSE;
  return TRUE;
}

gboolean
hv_store_gather_parts (HvStore *self, HvTeam *team, HvJob *job, GError **error)
{
  g_autoptr (HvMail) mail = hv_mail_new (team, receive_row, self);
  sqlite3 *connection = hv_store_lock (self);
  gboolean ok = hv_team_leads (team)
                    ? receive_rows (self, mail, job, error)
                    : hv_store_flush (self, error) &&
                          send_rows (self, connection, get_first_row (team), mail, job, error) &&
                          hv_mail_finish (mail, error);

  hv_store_unlock (self);
  return ok;
}
