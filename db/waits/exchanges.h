/* What ranks exchanged, record by record, and the communicators that they did it in. */
#pragma once

#include "db/waits/tape.h"

typedef struct {
  HvLocationId receiver;
  HvStamp sent, completed, posted, received;
  gboolean has_completion; /* the send was seen to end */
  gint64 bytes;
} HvExchangedMessage;

typedef struct {
  gint64 begin;
  HvStamp end;
  HvStringId operation;
  guint32 communicator;
  gint32 root; /* a rank, or -1 */
  gboolean sends, receives;
} HvExchangedCollective;

/* Reads one location's records, past the database's cache. After a failure there are no more. */
typedef struct _HvExchanges HvExchanges;

HvExchanges *hv_exchanges_new (HvDb *db, HvLocationId location);
void hv_exchanges_free (HvExchanges *self);
gboolean hv_exchanges_check (HvExchanges *self, GError **error);

/* Its matched sends, in order. */
gboolean hv_exchanges_next_message (HvExchanges *self, HvExchangedMessage *message);
/* FALSE also when the next one ends after `until`. */
gboolean hv_exchanges_next_collective (HvExchanges *self, gint64 until, HvExchangedCollective *collective);

/* For each location, whether it has collectives. g_free() it. */
guint8 *hv_exchanges_find_collectives (HvDb *db, GError **error);

typedef struct _HvCommunicators HvCommunicators;

HvCommunicators *hv_communicators_load (HvDb *db, GError **error);
void hv_communicators_free (HvCommunicators *self);
guint32 hv_communicators_get_n (const HvCommunicators *self);
/* 1 where each rank is alone, and 0 for an unknown id. */
guint32 hv_communicators_get_size (const HvCommunicators *self, guint32 id);
/* Of an inter-communicator, the size of its first group; otherwise 0. */
guint32 hv_communicators_get_split (const HvCommunicators *self, guint32 id);
/* A world rank's position in it, or HV_NONE. */
guint32 hv_communicators_find_rank (const HvCommunicators *self, guint32 id, gint32 rank);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvExchanges, hv_exchanges_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvCommunicators, hv_communicators_free)
