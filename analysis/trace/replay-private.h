/* What the steps of the analysis share; docs/analysis.md describes them. Each step goes through the
 * locations in parallel, and tells later steps what it found in sorted records, so that memory does not grow
 * with the trace. */
#pragma once

#include "analysis/trace/plan.h"
#include "analysis/trace/roles.h"
#include "db/trace/trace.h"
#include "db/waits/exchanges.h"
#include "db/waits/mailbox.h"
#include "db/waits/spans.h"

typedef enum {
  HV_MAIL_MESSAGES,     /* HvMessageMail, by receiver */
  HV_MAIL_MEMBERS,      /* HvMemberMail, in HV_MEMBER_BUCKETS */
  HV_MAIL_TEAMS,        /* HvTeamMail, by the first location of the process */
  HV_MAIL_STUCK,        /* sends that may have waited, by sender */
  HV_MAIL_WAITS,        /* HvWaitMail, by location */
  HV_MAIL_SYNCS,        /* HvSyncMail, by location */
  HV_MAIL_DEPENDENCIES, /* for the ideal time, in one bucket */
  HV_MAIL_REGIONS,      /* from barrier to barrier, in one bucket */
  HV_MAIL_BLAME,        /* what a location did before it waited, by the cause */
  HV_MAIL_EDGES,        /* HvEdgeMail, in one bucket */
  HV_MAIL_SCALES,       /* HvScaleMail, by the cause */
  HV_MAIL_PATH,         /* HvPathMail, by location */
  HV_MAIL_SEGMENTS,     /* of the path, in one bucket */
  HV_MAIL_CELLS,        /* values, by result */
  HV_N_MAILS,
} HvMailKind;

#define HV_MEMBER_BUCKETS 64

/* The key is the receive's time, and its tie above the sender. */
typedef struct {
  HvSortKey key;
  gint64 sent, send_enter, send_leave, posted;
  gint64 done, done_enter, done_leave; /* the send's completion */
  gint64 send_position, send_in_mpi, posted_tie, bytes;
  gint64 done_context; /* HV_ROOT unless the send may have waited */
  gint64 done_first, done_position, done_in_mpi;
} HvMessageMail;

/* One location's part in a collective. The key is its number on the communicator, and the communicator above
 * the location. */
typedef struct {
  HvSortKey key;
  gint64 begin, end, enter, leave;
  gint64 context, position, in_mpi;
  gint64 operation, root, sends, receives;
} HvMemberMail;

/* A call of an OpenMP region or barrier. The key is its enter and its length. */
typedef struct {
  HvSortKey key;
  gint64 location, context, first, last, depth;
} HvTeamMail;

/* The key is its start and its end. */
typedef struct {
  HvSortKey key;
  gint64 slack, pattern, context, cause;
  gint64 is_second; /* another member waited longer in the same operation */
} HvWaitMail;

typedef enum {
  HV_SYNC_WAITS = 1 << 0, /* for `peer`, to whom the critical path goes */
  HV_SYNC_PEER = 1 << 1,  /* it met `peer` */
  HV_SYNC_GROUP = 1 << 2, /* it met all ranks of the communicator `group` */
  HV_SYNC_WORLD = 1 << 3,
  HV_SYNC_TEAM = 1 << 4,  /* it met its OpenMP team */
  HV_SYNC_START = 1 << 5, /* MPI_Init, where the critical path starts */
  HV_SYNC_FORK = 1 << 6,
  HV_SYNC_END = 1 << 7, /* of a master, which leaves its workers idle as it does before a fork */
} HvSyncFlags;

/* A point at which a location met others. The key is its record's time and position. */
typedef struct {
  HvSortKey key;
  gint64 enter;      /* where the interval before it ends */
  gint64 resume;     /* where the one after it starts */
  gint64 end;        /* of the wait */
  gint64 peer_time;  /* of the cause's record */
  gint64 peer_enter; /* where the cause's interval ends */
  gint64 flags, context, peer, peer_position, group;
  gint64 stalled; /* the waiting that delay costs pass on */
  gint64 delay;   /* HvDelay; HV_N_DELAYS for none */
} HvSyncMail;

/* A wait and its cause. The key is the wait's end, negated, and the waiter. */
typedef struct {
  HvSortKey key;
  gint64 wait, stalled, flags, delay, context;
  gint64 lead;         /* at a fork: how long after `end` the thread came */
  gint64 cause, blame; /* the number of this among the cause's HV_MAIL_BLAME */
  gint64 first, end;   /* the cause's own waits since the two last met */
  gint64 excess;       /* the cause's delays and its own waits together */
} HvEdgeMail;

/* What share of a delay is a long-term cost of each kind. The key's time is an edge's `blame`. */
typedef struct {
  HvSortKey key;
  double scales[HV_N_DELAYS];
} HvScaleMail;

/* The key is its start and its end. */
typedef struct {
  HvSortKey key;
  gint64 lead, context, cause; /* of the wait that it starts at */
  gint64 next_context;         /* the call that waited for its end */
} HvPathMail;

typedef struct {
  HvTimeRange extent;
  gint64 init_leave, finalize_enter; /* -1 without such a call */
  gint64 outside_at_start;           /* time outside MPI, counted from 0, when it left MPI_Init */
  gint64 outside_at_end;
  gboolean uses_mpi;
  HvLocationId master;  /* the first location of its process */
  guint32 largest_team; /* that it forked */
} HvLocationFacts;

/* One location's values, by context and result, in nanoseconds. */
typedef struct {
  guint32 *rows; /* by context, plus one */
  GArray *contexts;
  GArray *values;
} HvBook;

typedef struct _HvReplay HvReplay;

/* One thread's scratch memory and its share of the outcome. */
typedef struct {
  HvReplay *replay;
  guint index;
  HvBook book;
  HvTally own, other;
  gint64 n_slots;
  HvGaps gaps;
  gboolean saw_sendrecv;
  HvOutcome outcome;
} HvWorker;

struct _HvReplay {
  HvDb *db;
  HvWriter *writer;
  HvJob *job;
  HvTraceInfo trace;
  guint32 n_locations, n_ranks;
  const HvLocation *locations;
  const gint64 *offsets; /* of the clocks, or NULL */
  HvCommunicators *communicators;
  guint8 *has_collectives;
  gboolean has_teams, has_sendrecv;
  HvMetricId metrics[HV_N_RESULTS];

  /* By context. */
  guint8 *roles;
  guint8 *in_mpi;
  guint8 *is_special; /* MPI_Init, MPI_Finalize, and OpenMP's regions and barriers */
  guint8 *is_useful;
  _Atomic gint64 *waited, *on_path; /* over all locations */

  HvLocationFacts *facts;
  HvMailbox *mail[HV_N_MAILS];
  HvResultWriter *results;
  HvOutcome *outcome;
  guint n_workers;
  HvWorker **workers;
};

static inline void
hv_post (HvWorker *self, HvMailKind mail, gint64 bucket, const void *record, gsize size)
{
  hv_mailbox_add (self->replay->mail[mail], self->index, (guint32) bucket, record, size);
}

static inline HvSorted *
hv_open_mail (const HvWorker *self, HvMailKind mail, guint32 bucket)
{
  return hv_sorted_new (self->replay->mail[mail], bucket);
}

static inline gboolean
hv_has_mail (const HvWorker *self, HvMailKind mail, guint32 bucket)
{
  return hv_mailbox_count (self->replay->mail[mail], bucket) > 0;
}

/* For long loops, which count their rounds: TRUE when the job was cancelled. */
static inline gboolean
hv_is_stopped (const HvWorker *self, guint *rounds)
{
  return ++*rounds % 4096 == 0 && !hv_job_check (self->replay->job, NULL);
}

/* At one place, meetings come before waits. */
static inline HvSortKey
hv_sync_key (gint64 time, gint64 position, gboolean waits)
{
  return (HvSortKey){time, position << 1 | waits};
}

void hv_post_sync (HvWorker *self, HvLocationId location, const HvSyncMail *sync);
/* Tells the root of a broadcast, whose record is at that time and position, of a member that did not wait. */
void hv_post_bystander (HvWorker *self, HvLocationId root, gint64 time, gint64 position, HvLocationId member);
/* Unless it is empty. */
void hv_post_wait (HvWorker *self, const HvWaitInstance *wait, gboolean is_second);

/* A point of a location, for the ideal time. */
typedef struct {
  HvLocationId location;
  gint64 time, position;
  gint64 outside; /* its time so far outside MPI */
} HvPoint;

/* A slot joins the points that offer to it with those that cannot be passed before all offers are in. */
typedef struct {
  gint64 id, n_offers, n_needs;
} HvSlot;

HvSlot hv_new_slot (HvWorker *self, gint64 n_offers, gint64 n_needs);
/* `late` puts it after the needs of the same point. */
void hv_post_offer (HvWorker *self, HvSlot slot, HvPoint point, gboolean late);
void hv_post_need (HvWorker *self, HvSlot slot, HvPoint point);

/* The share of its cause's delays that is an edge's short-term cost. */
double hv_edge_get_scale (const HvReplay *replay, const HvEdgeMail *edge);

double *hv_book_add_row (HvBook *self, HvContextId context);

/* HV_N_RESULTS values, valid until the next call. */
static inline double *
hv_book_get_row (HvBook *self, HvContextId context)
{
  gsize row = self->rows[context];

  return row > 0 ? &g_array_index (self->values, double, (row - 1) * HV_N_RESULTS)
                 : hv_book_add_row (self, context);
}

/* Posts the worker's book, and empties it. */
void hv_post_book (HvWorker *self, HvLocationId location);

void hv_outcome_rank_wait (HvWaitTotal *total, const HvWaitInstance *wait);
void hv_outcome_rank_transfer (HvOutcome *self, const HvSlowTransfer *transfer);
/* Adds up what workers count. */
void hv_outcome_merge (HvOutcome *self, const HvOutcome *other);
void hv_outcome_write (HvOutcome *self, guint32 n_locations, HvGaps gaps, HvResultWriter *results);

/* The steps, in order. */
typedef gboolean (*HvStepFunc) (HvWorker *self, guint32 item, GError **error);

gboolean hv_step_scan (HvWorker *worker, guint32 location, GError **error);
gboolean hv_step_receives (HvWorker *worker, guint32 location, GError **error);
gboolean hv_step_collectives (HvWorker *worker, guint32 bucket, GError **error);
gboolean hv_step_teams (HvWorker *worker, guint32 master, GError **error);
gboolean hv_step_sends (HvWorker *worker, guint32 location, GError **error);
gboolean hv_step_ideal (HvWorker *worker, guint32 once, GError **error);
gboolean hv_step_regions (HvWorker *worker, guint32 once, GError **error);
gboolean hv_step_book_waits (HvWorker *self, guint32 location, GError **error);
gboolean hv_step_blame (HvWorker *worker, guint32 location, GError **error);
gboolean hv_step_short_term (HvWorker *worker, guint32 location, GError **error);
gboolean hv_step_backward (HvWorker *worker, guint32 once, GError **error);
gboolean hv_step_long_term (HvWorker *worker, guint32 location, GError **error);
gboolean hv_step_path (HvWorker *worker, guint32 location, GError **error);
gboolean hv_step_segments (HvWorker *worker, guint32 once, GError **error);
gboolean hv_step_store (HvWorker *self, guint32 result, GError **error);
