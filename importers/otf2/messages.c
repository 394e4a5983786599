/* Point-to-point messages and collectives. Events give ranks in a communicator; streams take world ranks. */
#include "importers/otf2/reader.h"

/* By OTF2_CollectiveOp. */
static const char *const COLLECTIVES[HV_OTF2_N_COLLECTIVES] = {
    "barrier",
    "bcast",
    "gather",
    "gatherv",
    "scatter",
    "scatterv",
    "allgather",
    "allgatherv",
    "alltoall",
    "alltoallv",
    "alltoallw",
    "allreduce",
    "reduce",
    "reduce_scatter",
    "scan",
    "exscan",
    "reduce_scatter_block",
    "create_handle",
    "destroy_handle",
    "allocate",
    "deallocate",
    "create_handle_and_allocate",
    "destroy_handle_and_deallocate",
};

typedef struct {
  HvOtf2Key key;
  guint64 begin;
} Request;

void
hv_otf2_define_collectives (HvOtf2Trace *self)
{
  for (gsize i = 0; i < HV_OTF2_N_COLLECTIVES; i++) {
    g_autofree char *non_blocking = g_strconcat ("i", COLLECTIVES[i], NULL);

    self->collectives[FALSE][i] = hv_writer_intern (self->writer, COLLECTIVES[i]);
    self->collectives[TRUE][i] = hv_writer_intern (self->writer, non_blocking);
  }
}

static inline const HvOtf2Comm *
find_comm (HvOtf2Reader *self, OTF2_CommRef id)
{
  const HvOtf2Comm *comm = hv_otf2_table_find (&self->definitions->comms, id);

  if (G_LIKELY (comm != NULL && comm->communicator != HV_NONE))
    return comm;
  self->oddities[HV_OTF2_UNDEFINED]++;
  return NULL;
}

/* -1 when the communicator has no such rank. */
static inline gint32
to_world_rank (const HvOtf2Reader *self, const HvOtf2Comm *comm, guint32 rank)
{
  const HvOtf2Group *peers = comm->peers[0];

  /* In an inter-communicator, ranks are those of the other side. */
  if (G_UNLIKELY (comm->is_inter) &&
      (comm->first->type == OTF2_GROUP_TYPE_COMM_SELF ||
       g_hash_table_contains (comm->first->rank_set, GINT_TO_POINTER (self->location->rank))))
    peers = comm->peers[1];
  if (G_UNLIKELY (peers->type == OTF2_GROUP_TYPE_COMM_SELF))
    return rank == 0 ? self->location->rank : -1;
  return rank < peers->n_members ? peers->ranks[rank] : -1;
}

/* FALSE when the record is no message. */
static inline gboolean
address (HvOtf2Reader *self, HvEnvelope *envelope, guint32 peer, OTF2_CommRef id)
{
  const HvOtf2Comm *comm = find_comm (self, id);

  if (comm == NULL)
    return FALSE;
  envelope->communicator = comm->communicator;
  envelope->peer = to_world_rank (self, comm, peer);
  /* MPI_PROC_NULL is a negative number, which one depending on the MPI library. */
  if (G_UNLIKELY (envelope->peer < 0) && peer <= G_MAXINT32)
    self->oddities[HV_OTF2_BAD_PEER]++;
  return envelope->peer >= 0;
}

static OTF2_CallbackCode
on_send (HV_OTF2_EVENT, uint32_t receiver, OTF2_CommRef comm, uint32_t tag, uint64_t bytes)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  HvEnvelope envelope = {.tag = tag, .bytes = bytes};

  if (address (self, &envelope, receiver, comm))
    hv_stream_send (self->stream, self->now, &envelope);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_receive (HV_OTF2_EVENT, uint32_t sender, OTF2_CommRef comm, uint32_t tag, uint64_t bytes)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  HvEnvelope envelope = {.tag = tag, .bytes = bytes};

  if (address (self, &envelope, sender, comm))
    hv_stream_receive (self->stream, self->now, &envelope);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_begin_send (HV_OTF2_EVENT, uint32_t receiver, OTF2_CommRef comm, uint32_t tag, uint64_t bytes,
               uint64_t request)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  HvEnvelope envelope = {.tag = tag, .bytes = bytes};

  if (address (self, &envelope, receiver, comm))
    hv_stream_begin_send (self->stream, self->now, &envelope, request);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_end_send (HV_OTF2_EVENT, uint64_t request)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);

  hv_stream_end_send (self->stream, self->now, request);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_begin_receive (HV_OTF2_EVENT, uint64_t request)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);

  hv_stream_begin_receive (self->stream, self->now, request);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_end_receive (HV_OTF2_EVENT, uint32_t sender, OTF2_CommRef comm, uint32_t tag, uint64_t bytes,
                uint64_t request)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  HvEnvelope envelope = {.tag = tag, .bytes = bytes};

  if (address (self, &envelope, sender, comm))
    hv_stream_end_receive (self->stream, self->now, &envelope, request);
  else
    hv_stream_cancel_request (self->stream, request);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_test (HV_OTF2_EVENT, G_GNUC_UNUSED uint64_t request)
{
  hv_otf2_begin_event (data, stamp, attributes);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_cancel (HV_OTF2_EVENT, uint64_t request)
{
  hv_stream_cancel_request (hv_otf2_begin_event (data, stamp, attributes)->stream, request);
  return OTF2_CALLBACK_SUCCESS;
}

/* `record` has its bytes and its begin, which is G_MAXUINT64 when that is not known. */
static void
store_collective (HvOtf2Reader *self, HvCollectiveRecord *record, gboolean non_blocking,
                  OTF2_CollectiveOp operation, OTF2_CommRef id, guint32 root)
{
  const HvOtf2Comm *comm = find_comm (self, id);

  if (comm == NULL)
    return;
  self->oddities[HV_OTF2_UNFINISHED] += record->begin > self->now;
  record->begin = MIN (record->begin, self->now);
  record->operation = operation < HV_OTF2_N_COLLECTIVES ? self->trace->collectives[non_blocking][operation]
                                                        : self->trace->words[HV_OTF2_WORD_OTHER];
  record->communicator = comm->communicator;
  record->root = comm->is_inter && root == OTF2_COLLECTIVE_ROOT_SELF ? self->location->rank
                                                                     : to_world_rank (self, comm, root);
  hv_stream_collective (self->stream, self->now, record);
}

static OTF2_CallbackCode
on_collective_begin (HV_OTF2_EVENT)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);

  self->collective_begin = self->now;
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_collective_end (HV_OTF2_EVENT, OTF2_CollectiveOp operation, OTF2_CommRef comm, uint32_t root,
                   uint64_t sent, uint64_t received)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  HvCollectiveRecord record = {
      .begin = self->collective_begin, .bytes_sent = sent, .bytes_received = received};

  store_collective (self, &record, FALSE, operation, comm, root);
  self->collective_begin = G_MAXUINT64;
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_collective_request (HV_OTF2_EVENT, uint64_t id)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  Request request = {{0, id}, self->now};

  g_hash_table_add (self->collectives, g_memdup2 (&request, sizeof request));
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_collective_complete (HV_OTF2_EVENT, OTF2_CollectiveOp operation, OTF2_CommRef comm, uint32_t root,
                        uint64_t sent, uint64_t received, uint64_t id)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  HvOtf2Key key = {0, id};
  const Request *request = g_hash_table_lookup (self->collectives, &key);
  HvCollectiveRecord record = {.begin = request != NULL ? request->begin : G_MAXUINT64,
                               .bytes_sent = sent,
                               .bytes_received = received};

  store_collective (self, &record, TRUE, operation, comm, root);
  g_hash_table_remove (self->collectives, &key);
  return OTF2_CALLBACK_SUCCESS;
}

void
hv_otf2_listen_to_messages (HvOtf2Callbacks *callbacks)
{
  callbacks->MpiSend = on_send;
  callbacks->MpiRecv = on_receive;
  callbacks->MpiIsend = on_begin_send;
  callbacks->MpiIsendComplete = on_end_send;
  callbacks->MpiIrecvRequest = on_begin_receive;
  callbacks->MpiIrecv = on_end_receive;
  callbacks->MpiRequestTest = on_test;
  callbacks->MpiRequestCancelled = on_cancel;
  callbacks->MpiCollectiveBegin = on_collective_begin;
  callbacks->MpiCollectiveEnd = on_collective_end;
  callbacks->NonBlockingCollectiveRequest = on_collective_request;
  callbacks->NonBlockingCollectiveComplete = on_collective_complete;
}
