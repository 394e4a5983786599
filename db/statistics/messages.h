/* Lists and summaries of point-to-point messages. Any thread may ask. */
#pragma once

#include "db/location-set.h"
#include "db/statistics/flow.h"
#include "db/time-range.h"

/* All zeros is every message. */
typedef struct {
  HvTimeRange range;        /* in which they were sent */
  HvLocationSet *senders;   /* NULL: all */
  HvLocationSet *receivers; /* NULL: all */
} HvMessageFilter;

typedef enum {
  HV_MESSAGE_DELIVERED,
  HV_MESSAGE_NOT_RECEIVED, /* `received` is -1, and `receiver` the first location of its rank or HV_NONE */
  HV_MESSAGE_NOT_SENT,     /* `sent` is -1, and `sender` the first location of its rank or HV_NONE */
} HvMessageFate;

typedef struct {
  HvMessageFate fate;
  HvLocationId sender, receiver;
  gint32 sender_rank, receiver_rank;
  gint64 sent, received;
  gint64 bytes;
  guint32 tag;
  guint32 communicator;
} HvMessageEntry;

/* These three return at most `limit` HvMessageEntry. */

/* The first that were sent, in order of time. */
GArray *hv_list_messages (HvDb *db, const HvMessageFilter *filter, guint limit, GCancellable *cancellable,
                          GError **error);
/* The delivered ones that took longest from send to receive, the longest first. */
GArray *hv_list_slowest_messages (HvDb *db, const HvMessageFilter *filter, guint limit,
                                  GCancellable *cancellable, GError **error);
/* Those from or to `locations` that are open at `time`, the oldest first: sent by then and received later or
 * never, or received by then and never sent. `n_open`, which may be NULL, gets how many there are in all. */
GArray *hv_list_open_messages (HvDb *db, const HvLocationSet *locations, gint64 time, guint limit,
                               gint64 *n_open, GCancellable *cancellable, GError **error);

typedef enum {
  HV_BY_SIZE, /* the key is 0 for empty messages, and otherwise the power of two at or below the size */
  HV_BY_TAG,
  HV_BY_COMMUNICATOR,
} HvMessageKey;

typedef struct {
  gint64 key;
  HvFlow flow;
} HvMessageClass;

/* HvMessageClass, by ascending key. */
GArray *hv_summarise_messages (HvDb *db, const HvMessageFilter *filter, HvMessageKey by,
                               GCancellable *cancellable, GError **error);

/* The name of each communicator, by its number; it may be empty. */
GPtrArray *hv_read_communicator_names (HvDb *db, GError **error);
/* "1 KiB to <2 KiB", the tag, or the communicator's name, and failing that its number. */
char *hv_message_key_describe (HvMessageKey by, gint64 key, const GPtrArray *communicator_names);
