/* Processes that do one job together. All run the same code on their own share of the work, and make the same
 * calls here in the same order, each from one thread. Rank 0 is the lead. NULL is a team of one, so code that
 * shares its work needs no second form.
 *
 * A process that fails just returns its error. The next call of every other then fails with that error. */
#pragma once

#include "base/job.h"
#include "base/parcel.h"

typedef struct _HvTeam HvTeam;

/* What a transport fills in. */
struct _HvTeam {
  guint rank, size;
  guint n_threads; /* this process's part of its machine */
  /* Sends out[r], if it is not NULL, to each other rank r, and sets in[r] to what that one sent, if anything.
   * `more` turns TRUE when it is TRUE on any rank. */
  gboolean (*exchange) (HvTeam *self, GByteArray *const *out, GByteArray **in, gboolean *more,
                        GError **error);
};

static inline gboolean
hv_team_leads (const HvTeam *self)
{
  return self == NULL || self->rank == 0;
}

/* The items from `first` to `end` - 1. */
typedef struct {
  gsize first, end;
} HvTeamShare;

/* This rank's share of `n` items. Shares follow each other, and weigh about the same. `weights` may be NULL.
 */
HvTeamShare hv_team_divide (const HvTeam *self, gsize n, const guint64 *weights);
/* hv_job_parallel_limited() on the items of a share. */
gboolean hv_team_share_run (HvTeamShare share, HvJob *job, guint max_threads, HvJobFunc func, gpointer data,
                            GError **error);

typedef void (*HvPackFunc) (GByteArray *parcel, gpointer data);
typedef void (*HvUnpackFunc) (HvCursor *parcel, guint from, gpointer data);

/* No rank unpacks what it packed itself. Several parcels are unpacked in the order of ranks. */

/* From the lead to all. */
gboolean hv_team_broadcast (HvTeam *self, HvPackFunc pack, HvUnpackFunc unpack, gpointer data,
                            GError **error);
/* From all to the lead. */
gboolean hv_team_gather (HvTeam *self, HvPackFunc pack, HvUnpackFunc unpack, gpointer data, GError **error);
/* The same in log N steps, for what adds up: `unpack` adds to what is packed next. */
gboolean hv_team_reduce (HvTeam *self, HvPackFunc pack, HvUnpackFunc unpack, gpointer data, GError **error);
/* From all to all. */
gboolean hv_team_swap (HvTeam *self, HvPackFunc pack, HvUnpackFunc unpack, gpointer data, GError **error);
/* The same for an array of `n` structs without pointers, of which each rank has filled its share. */
gboolean hv_team_swap_items (HvTeam *self, HvTeamShare share, gpointer items, gsize n, gsize item_size,
                             GError **error);
/* Gives each rank the union of all ranks' sets, in log N steps. `unpack` adds to the set what it lacks. */
gboolean hv_team_unite (HvTeam *self, HvPackFunc pack, HvUnpackFunc unpack, gpointer data, GError **error);

/* Fails unless all ranks give the same number, which they have worked out from the input. */
gboolean hv_team_check_same (HvTeam *self, guint64 number, GError **error);

/* Letters from any rank to any other, however many, in bounded memory. Those of one sender to one receiver
 * keep their order. `unpack` takes one letter, and is called from within the three functions that take an
 * error. */
typedef struct _HvMail HvMail;

HvMail *hv_mail_new (HvTeam *team, HvUnpackFunc unpack, gpointer data);
void hv_mail_free (HvMail *self);
/* Where to put a letter of up to HV_LETTER_SIZE bytes or so, before hv_mail_send(). */
GByteArray *hv_mail_begin (HvMail *self, guint to);
gboolean hv_mail_send (HvMail *self, GError **error);
/* For a rank with nothing more to send: takes the next letters. `more` says whether any are still to come. */
gboolean hv_mail_receive (HvMail *self, gboolean *more, GError **error);
/* Returns when all letters of all ranks have arrived. */
gboolean hv_mail_finish (HvMail *self, GError **error);

#define HV_LETTER_SIZE 65536

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvMail, hv_mail_free)
