/* How a view gets anything out of the database: it asks a question made of plain values, a worker thread
 * answers with plain values, and the answer arrives on the main thread.
 *
 *   static const HvQuestionKind count_kind = {
 *     .answer = count_rows, .deliver = show_count, .free_question = question_free, .free_answer = g_free,
 *   };
 *   self->asker = hv_asker_new (self);                  in the constructor
 *   hv_asker_ask (self->asker, &count_kind, question);  whenever something changes
 *   g_clear_pointer (&self->asker, hv_asker_free);      in dispose
 *
 * An asker works on one question at a time. Its functions are for the main thread. */
#pragma once

#include <gio/gio.h>

typedef struct {
  /* On a worker thread; NULL with an error when it fails. The view may be gone by then, so the question holds
   * its own copy of, or reference to, all that is needed. */
  gpointer (*answer) (gpointer question, GCancellable *cancellable, GError **error);
  /* On the main thread, with either an answer, which it now owns, or an error. Never called for a question
   * that was cancelled or superseded, or after hv_asker_free(). */
  void (*deliver) (gpointer owner, gpointer answer, const GError *error);
  GDestroyNotify free_question; /* on the main thread; may be NULL */
  GDestroyNotify free_answer;   /* for an answer that nobody wants any more */
  /* For a serial asker: a question of this kind cancels the earlier ones of this kind. */
  gboolean supersedes;
  /* For a serial asker; may be NULL. Returns whether it has made the last waiting question stand for `next`
   * too. */
  gboolean (*merge) (gpointer waiting, gconstpointer next);
  /* It may take minutes, and the window counts as idle meanwhile. */
  gboolean in_background;
} HvQuestionKind;

typedef struct _HvAsker HvAsker;

/* The newest question wins: asking cancels all earlier ones. `owner` is passed to `deliver`, not referenced.
 */
HvAsker *hv_asker_new (gpointer owner);
/* Every question is answered, in the order of asking. This is for something that belongs to one thread at a
 * time, such as an HvOutline, and that only the questions of this asker touch. */
HvAsker *hv_asker_new_serial (gpointer owner);
/* Cancels, and does not wait. It may be called from `deliver`. */
void hv_asker_free (HvAsker *self);

/* Takes `question`. `kind` is static. */
void hv_asker_ask (HvAsker *self, const HvQuestionKind *kind, gpointer question);
void hv_asker_cancel (HvAsker *self);
/* Whether an answer is still to be delivered. */
gboolean hv_asker_is_busy (HvAsker *self);

/* How many questions of all askers are being worked on, but for those in the background. */
guint hv_asker_count_running (void);
/* Runs the main loop until all workers are back, so that none is cut off in the middle of a file at exit. */
void hv_asker_wait_for_all (void);
