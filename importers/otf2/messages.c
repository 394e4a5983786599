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
address (HvOtf2Reader *self, const HvOtf2Message *message, HvEnvelope *envelope)
{
  const HvOtf2Comm *comm = find_comm (self, message->comm);

  if (comm == NULL)
    return FALSE;
  *envelope = (HvEnvelope){to_world_rank (self, comm, message->peer), comm->communicator, message->tag,
                           message->bytes};
  /* MPI_PROC_NULL is a negative number, which one depending on the MPI library. */
  if (G_UNLIKELY (envelope->peer < 0) && message->peer <= G_MAXINT32)
    self->oddities[HV_OTF2_BAD_PEER]++;
  return envelope->peer >= 0;
}

G_ALWAYS_INLINE static inline void
take_message (HvOtf2Reader *self, const HvOtf2Message *message, guint64 time)
{
  HvEnvelope envelope;

  switch (message->type) {
  case HV_OTF2_TYPE_MpiSend:
    if (address (self, message, &envelope))
      hv_stream_send (self->stream, time, &envelope);
    break;
  case HV_OTF2_TYPE_MpiRecv:
    if (address (self, message, &envelope))
      hv_stream_receive (self->stream, time, &envelope);
    break;
  case HV_OTF2_TYPE_MpiIsend:
    if (address (self, message, &envelope))
      hv_stream_begin_send (self->stream, time, &envelope, message->request);
    break;
  case HV_OTF2_TYPE_MpiIsendComplete:
    hv_stream_end_send (self->stream, time, message->request);
    break;
  case HV_OTF2_TYPE_MpiIrecvRequest:
    hv_stream_begin_receive (self->stream, time, message->request);
    break;
  case HV_OTF2_TYPE_MpiIrecv:
    if (address (self, message, &envelope))
      hv_stream_end_receive (self->stream, time, &envelope, message->request);
    else
      hv_stream_cancel_request (self->stream, message->request);
    break;
  case HV_OTF2_TYPE_MpiRequestCancelled:
    hv_stream_cancel_request (self->stream, message->request);
    break;
  default:
    break;
  }
}

/* Calls are much quicker in long runs, so messages go ahead of them wherever the stream allows it. */
static void
on_run (void *data, const HvOtf2Run *run)
{
  HvOtf2Reader *self = data;
  const gboolean is_calm = run->first >= self->stamp && run->last <= self->calm_until;
  const guint64 resolution = hv_stream_get_resolution (self->stream);
  gsize n_taken = 0;

  for (const HvOtf2Message *message = run->messages; message < run->messages + run->n_messages; message++) {
    guint64 time = message->stamp - self->origin;
    gsize n_before = message->n_calls_before;

    if (!is_calm || n_before == n_taken || message->stamp - run->calls[n_before - 1].stamp < resolution) {
      hv_otf2_take_calls (self, run->calls + n_taken, n_before - n_taken);
      n_taken = n_before;
      time = hv_otf2_advance (self, message->stamp)->now;
    }
    take_message (self, message, time);
  }
  hv_otf2_take_calls (self, run->calls + n_taken, run->n_calls - n_taken);
  if (is_calm)
    hv_otf2_advance (self, run->last);
}

static OTF2_CallbackCode
on_message (void *data, const OTF2_AttributeList *attributes, HvOtf2Message message)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, message.stamp, attributes);

  take_message (self, &message, self->now);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_send (HV_OTF2_EVENT, uint32_t receiver, OTF2_CommRef comm, uint32_t tag, uint64_t bytes)
{
  return on_message (data, attributes,
                     (HvOtf2Message){stamp, HV_OTF2_TYPE_MpiSend, receiver, comm, tag, bytes});
}

static OTF2_CallbackCode
on_receive (HV_OTF2_EVENT, uint32_t sender, OTF2_CommRef comm, uint32_t tag, uint64_t bytes)
{
  return on_message (data, attributes,
                     (HvOtf2Message){stamp, HV_OTF2_TYPE_MpiRecv, sender, comm, tag, bytes});
}

static OTF2_CallbackCode
on_begin_send (HV_OTF2_EVENT, uint32_t receiver, OTF2_CommRef comm, uint32_t tag, uint64_t bytes,
               uint64_t request)
{
  return on_message (data, attributes,
                     (HvOtf2Message){stamp, HV_OTF2_TYPE_MpiIsend, receiver, comm, tag, bytes, request});
}

static OTF2_CallbackCode
on_end_send (HV_OTF2_EVENT, uint64_t request)
{
  return on_message (data, attributes,
                     (HvOtf2Message){stamp, HV_OTF2_TYPE_MpiIsendComplete, .request = request});
}

static OTF2_CallbackCode
on_begin_receive (HV_OTF2_EVENT, uint64_t request)
{
  return on_message (data, attributes,
                     (HvOtf2Message){stamp, HV_OTF2_TYPE_MpiIrecvRequest, .request = request});
}

static OTF2_CallbackCode
on_end_receive (HV_OTF2_EVENT, uint32_t sender, OTF2_CommRef comm, uint32_t tag, uint64_t bytes,
                uint64_t request)
{
  return on_message (data, attributes,
                     (HvOtf2Message){stamp, HV_OTF2_TYPE_MpiIrecv, sender, comm, tag, bytes, request});
}

static OTF2_CallbackCode
on_test (HV_OTF2_EVENT, uint64_t request)
{
  return on_message (data, attributes,
                     (HvOtf2Message){stamp, HV_OTF2_TYPE_MpiRequestTest, .request = request});
}

static OTF2_CallbackCode
on_cancel (HV_OTF2_EVENT, uint64_t request)
{
  return on_message (data, attributes,
                     (HvOtf2Message){stamp, HV_OTF2_TYPE_MpiRequestCancelled, .request = request});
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
  callbacks->run = on_run;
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
