/* File I/O and one-sided transfers. Both are stored when they complete. */
#include "importers/otf2/reader.h"

typedef struct {
  HvOtf2Key key; /* the handle and the matching id */
  HvIoRecord record;
} Operation;

/* One completion ends all transfers with its id. */
typedef struct {
  HvOtf2Key key;   /* the window and the matching id */
  GArray *records; /* HvTransferRecord */
} Transfers;

static HvStringId
name_file (HvOtf2Reader *self, OTF2_IoHandleRef id)
{
  const HvOtf2IoHandle *handle = hv_otf2_table_find (&self->definitions->io_handles, id);

  if (handle == NULL) {
    self->oddities[HV_OTF2_UNDEFINED]++;
    return 0;
  }

  /* Standard streams, pipes and sockets have no file. */
  HvStringId file = hv_otf2_find_name (&self->definitions->io_files, handle->file);
  return file != 0 ? file : hv_otf2_find_string (self->definitions, handle->name);
}

static OTF2_CallbackCode
store_instant (HvOtf2Reader *self, HvOtf2Word operation, HvStringId file)
{
  hv_stream_io (self->stream, self->now, &(HvIoRecord){self->now, self->trace->words[operation], file, 0});
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_open (HV_OTF2_EVENT, OTF2_IoHandleRef handle, G_GNUC_UNUSED OTF2_IoAccessMode mode,
         G_GNUC_UNUSED OTF2_IoCreationFlag creation, G_GNUC_UNUSED OTF2_IoStatusFlag status)
{
  return store_instant (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_OPEN,
                        name_file (data, handle));
}

static OTF2_CallbackCode
on_close (HV_OTF2_EVENT, OTF2_IoHandleRef handle)
{
  return store_instant (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_CLOSE,
                        name_file (data, handle));
}

static OTF2_CallbackCode
on_duplicate (HV_OTF2_EVENT, OTF2_IoHandleRef handle, G_GNUC_UNUSED OTF2_IoHandleRef copy,
              G_GNUC_UNUSED OTF2_IoStatusFlag status)
{
  return store_instant (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_DUPLICATE,
                        name_file (data, handle));
}

static OTF2_CallbackCode
on_seek (HV_OTF2_EVENT, OTF2_IoHandleRef handle, G_GNUC_UNUSED int64_t request,
         G_GNUC_UNUSED OTF2_IoSeekOption whence, G_GNUC_UNUSED uint64_t result)
{
  return store_instant (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_SEEK,
                        name_file (data, handle));
}

static OTF2_CallbackCode
on_delete (HV_OTF2_EVENT, G_GNUC_UNUSED OTF2_IoParadigmRef paradigm, OTF2_IoFileRef file)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);

  return store_instant (self, HV_OTF2_WORD_DELETE, hv_otf2_find_name (&self->definitions->io_files, file));
}

static OTF2_CallbackCode
on_file_lock (HV_OTF2_EVENT, OTF2_IoHandleRef handle, G_GNUC_UNUSED OTF2_LockType type)
{
  return hv_otf2_mark (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_FILE_LOCKED,
                       name_file (data, handle), 0);
}

static OTF2_CallbackCode
on_file_unlock (HV_OTF2_EVENT, OTF2_IoHandleRef handle, G_GNUC_UNUSED OTF2_LockType type)
{
  return hv_otf2_mark (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_FILE_UNLOCKED,
                       name_file (data, handle), 0);
}

static OTF2_CallbackCode
on_io_begin (HV_OTF2_EVENT, OTF2_IoHandleRef handle, OTF2_IoOperationMode mode,
             G_GNUC_UNUSED OTF2_IoOperationFlag flags, G_GNUC_UNUSED uint64_t bytes, uint64_t id)
{
  static const HvOtf2Word MODES[] = {HV_OTF2_WORD_READ, HV_OTF2_WORD_WRITE, HV_OTF2_WORD_FLUSH};
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  HvOtf2Word word = mode < G_N_ELEMENTS (MODES) ? MODES[mode] : HV_OTF2_WORD_OTHER;
  Operation operation = {{handle, id}, {self->now, self->trace->words[word], name_file (self, handle), 0}};

  if (!g_hash_table_add (self->io, g_memdup2 (&operation, sizeof operation)))
    self->oddities[HV_OTF2_UNFINISHED]++;
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_io_complete (HV_OTF2_EVENT, OTF2_IoHandleRef handle, uint64_t bytes, uint64_t id)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  Operation *operation = g_hash_table_lookup (self->io, &(HvOtf2Key){handle, id});

  if (operation == NULL) {
    self->oddities[HV_OTF2_UNFINISHED]++;
    return OTF2_CALLBACK_SUCCESS;
  }
  /* A call that failed gives its result of -1. */
  operation->record.bytes = bytes <= G_MAXINT64 ? bytes : 0;
  hv_stream_io (self->stream, self->now, &operation->record);
  g_hash_table_remove (self->io, operation);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_io_cancel (HV_OTF2_EVENT, OTF2_IoHandleRef handle, uint64_t id)
{
  g_hash_table_remove (hv_otf2_begin_event (data, stamp, attributes)->io, &(HvOtf2Key){handle, id});
  return OTF2_CALLBACK_SUCCESS;
}

static HvStringId
name_window (HvOtf2Reader *self, OTF2_RmaWinRef id)
{
  const HvOtf2Window *window = hv_otf2_table_find (&self->definitions->windows, id);

  self->oddities[HV_OTF2_UNDEFINED] += window == NULL;
  return window != NULL ? hv_otf2_find_string (self->definitions, window->name) : 0;
}

static HvLocationId
find_target (HvOtf2Reader *self, OTF2_RmaWinRef id, guint32 remote)
{
  const HvOtf2Window *window = hv_otf2_table_find (&self->definitions->windows, id);
  const HvOtf2Comm *comm =
      window != NULL ? hv_otf2_table_find (&self->definitions->comms, window->comm) : NULL;
  const HvOtf2Group *peers = comm != NULL ? comm->peers[0] : NULL;

  if (peers != NULL && peers->type == OTF2_GROUP_TYPE_COMM_SELF)
    return self->location->location;
  return peers != NULL && remote < peers->n_members ? peers->locations[remote] : HV_NONE;
}

static OTF2_CallbackCode
begin_transfer (HvOtf2Reader *self, HvOtf2Word operation, OTF2_RmaWinRef window, guint32 remote,
                guint64 bytes, guint64 id)
{
  HvOtf2Key key = {window, id};
  Transfers *transfers = g_hash_table_lookup (self->transfers, &key);
  HvTransferRecord record = {self->now, self->trace->words[operation], name_window (self, window),
                             find_target (self, window, remote), bytes};

  if (transfers == NULL) {
    transfers = g_new (Transfers, 1);
    *transfers = (Transfers){key, g_array_new (FALSE, FALSE, sizeof record)};
    g_hash_table_add (self->transfers, transfers);
  }
  g_array_append_val (transfers->records, record);
  return OTF2_CALLBACK_SUCCESS;
}

static void
store_transfers (HvOtf2Reader *self, const GArray *records)
{
  for (guint i = 0; i < records->len; i++)
    hv_stream_transfer (self->stream, self->now, &g_array_index (records, HvTransferRecord, i));
}

void
hv_otf2_free_transfers (gpointer data)
{
  g_array_unref (((Transfers *) data)->records);
  g_free (data);
}

static OTF2_CallbackCode
on_put (HV_OTF2_EVENT, OTF2_RmaWinRef window, uint32_t remote, uint64_t bytes, uint64_t id)
{
  return begin_transfer (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_PUT, window, remote,
                         bytes, id);
}

static OTF2_CallbackCode
on_get (HV_OTF2_EVENT, OTF2_RmaWinRef window, uint32_t remote, uint64_t bytes, uint64_t id)
{
  return begin_transfer (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_GET, window, remote,
                         bytes, id);
}

static OTF2_CallbackCode
on_atomic (HV_OTF2_EVENT, OTF2_RmaWinRef window, uint32_t remote, G_GNUC_UNUSED OTF2_RmaAtomicType type,
           uint64_t sent, uint64_t received, uint64_t id)
{
  return begin_transfer (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_ATOMIC, window, remote,
                         sent + received, id);
}

/* A transfer may complete locally and then remotely; it ends with the first. */
static OTF2_CallbackCode
on_transfer_complete (HV_OTF2_EVENT, OTF2_RmaWinRef window, uint64_t id)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  Transfers *transfers = g_hash_table_lookup (self->transfers, &(HvOtf2Key){window, id});

  if (transfers != NULL) {
    store_transfers (self, transfers->records);
    g_hash_table_remove (self->transfers, transfers);
  }
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_window_collective (HV_OTF2_EVENT, OTF2_CollectiveOp operation, G_GNUC_UNUSED OTF2_RmaSyncLevel level,
                      OTF2_RmaWinRef window, G_GNUC_UNUSED uint32_t root, G_GNUC_UNUSED uint64_t sent,
                      G_GNUC_UNUSED uint64_t received)
{
  return hv_otf2_mark (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_WINDOW_SYNC,
                       name_window (data, window), operation);
}

static OTF2_CallbackCode
on_window_group_sync (HV_OTF2_EVENT, G_GNUC_UNUSED OTF2_RmaSyncLevel level, OTF2_RmaWinRef window,
                      G_GNUC_UNUSED OTF2_GroupRef group)
{
  return hv_otf2_mark (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_WINDOW_SYNC,
                       name_window (data, window), 0);
}

static OTF2_CallbackCode
on_window_lock (HV_OTF2_EVENT, OTF2_RmaWinRef window, G_GNUC_UNUSED uint32_t remote, uint64_t lock,
                G_GNUC_UNUSED OTF2_LockType type)
{
  return hv_otf2_mark (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_WINDOW_LOCKED,
                       name_window (data, window), (gint64) lock);
}

static OTF2_CallbackCode
on_window_unlock (HV_OTF2_EVENT, OTF2_RmaWinRef window, G_GNUC_UNUSED uint32_t remote, uint64_t lock)
{
  return hv_otf2_mark (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_WINDOW_UNLOCKED,
                       name_window (data, window), (gint64) lock);
}

static int
compare_transfers (gconstpointer a, gconstpointer b)
{
  const HvOtf2Key *left = a;
  const HvOtf2Key *right = b;

  if (left->scope != right->scope)
    return left->scope < right->scope ? -1 : 1;
  return (left->number > right->number) - (left->number < right->number);
}

/* Transfers that never completed did move their bytes, so they are kept. */
void
hv_otf2_finish_io (HvOtf2Reader *self)
{
  g_autoptr (GList) open = g_list_sort (g_hash_table_get_keys (self->transfers), compare_transfers);

  for (const GList *link = open; link != NULL; link = link->next) {
    const Transfers *transfers = link->data;

    store_transfers (self, transfers->records);
    self->oddities[HV_OTF2_UNFINISHED] += transfers->records->len;
  }
  self->oddities[HV_OTF2_UNFINISHED] += g_hash_table_size (self->io);
  g_hash_table_remove_all (self->transfers);
  g_hash_table_remove_all (self->io);
}

void
hv_otf2_listen_to_io (HvOtf2Callbacks *callbacks)
{
  callbacks->IoCreateHandle = on_open;
  callbacks->IoDestroyHandle = on_close;
  callbacks->IoDuplicateHandle = on_duplicate;
  callbacks->IoSeek = on_seek;
  callbacks->IoDeleteFile = on_delete;
  callbacks->IoAcquireLock = on_file_lock;
  callbacks->IoReleaseLock = on_file_unlock;
  callbacks->IoOperationBegin = on_io_begin;
  callbacks->IoOperationComplete = on_io_complete;
  callbacks->IoOperationCancelled = on_io_cancel;
  callbacks->RmaPut = on_put;
  callbacks->RmaGet = on_get;
  callbacks->RmaAtomic = on_atomic;
  callbacks->RmaOpCompleteBlocking = on_transfer_complete;
  callbacks->RmaOpCompleteNonBlocking = on_transfer_complete;
  callbacks->RmaOpCompleteRemote = on_transfer_complete;
  callbacks->RmaCollectiveEnd = on_window_collective;
  callbacks->RmaGroupSync = on_window_group_sync;
  callbacks->RmaRequestLock = on_window_lock;
  callbacks->RmaAcquireLock = on_window_lock;
  callbacks->RmaReleaseLock = on_window_unlock;
}
