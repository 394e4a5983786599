#include "views/common/listing/listing.h"

#include "base/error.h"

#include <math.h>

#define CHARACTER_WIDTH 7.6
#define MAX_NAME_WIDTH 380

HvListingQuestion
hv_listing_question_copy (const HvListingQuestion *self)
{
  HvListingQuestion copy = *self;

  hv_profile_ref (self->profile);
  if (self->coloring != NULL)
    hv_coloring_ref (self->coloring);
  if (self->senders != NULL)
    hv_location_set_ref (self->senders);
  if (self->receivers != NULL)
    hv_location_set_ref (self->receivers);
  copy.pair = g_strdup (self->pair);
  return copy;
}

void
hv_listing_question_clear (HvListingQuestion *self)
{
  g_clear_pointer (&self->profile, hv_profile_unref);
  g_clear_pointer (&self->coloring, hv_coloring_unref);
  g_clear_pointer (&self->senders, hv_location_set_unref);
  g_clear_pointer (&self->receivers, hv_location_set_unref);
  g_clear_pointer (&self->pair, g_free);
}

HvListing *
hv_listing_new (const HvListingKind *kind, const HvListingQuestion *question, GCancellable *cancellable,
                GError **error)
{
  g_autoptr (HvListing) self = g_atomic_rc_box_alloc0 (kind->size);

  self->kind = kind;
  self->question = hv_listing_question_copy (question);
  self->db = hv_profile_get_db (question->profile);
  self->heading = g_string_new (NULL);
  self->subheading = g_string_new (NULL);
  if (!kind->read (self, cancellable, error))
    return NULL;
  hv_listing_fit_name (self, self->name_title);
  return g_steal_pointer (&self);
}

HvListing *
hv_listing_ref (HvListing *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
listing_clear (gpointer data)
{
  HvListing *self = data;

  self->kind->clear (self);
  hv_listing_question_clear (&self->question);
  g_string_free (self->heading, TRUE);
  g_string_free (self->subheading, TRUE);
}

void
hv_listing_unref (HvListing *self)
{
  g_atomic_rc_box_release_full (self, listing_clear);
}

HvListingSubject
hv_listing_get_subject (const HvListing *self, guint index)
{
  HvListingSubject subject = {HV_NONE, HV_NONE};

  if (self->kind->get_subject != NULL)
    self->kind->get_subject (self, index, &subject);
  return subject;
}

void
hv_listing_add_column (HvListing *self, const char *title, double width)
{
  g_assert (self->n_columns < HV_LISTING_MAX_COLUMNS);
  self->columns[self->n_columns++] = (HvListingColumn){title, width};
}

void
hv_listing_fit_name (HvListing *self, const char *name)
{
  double width = ceil (CHARACTER_WIDTH * (double) g_utf8_strlen (name, MAX_NAME_WIDTH)) + 12;

  self->name_width = CLAMP (width, self->name_width, MAX (MAX_NAME_WIDTH, self->name_width));
}

void
hv_listing_row_add_part (HvListingRow *self, double share, HvColor color, const char *name)
{
  HvListingPart part = {share > 0 ? fmin (share, 1) : 0, color, name};

  g_array_append_val (self->bar, part);
}

void
hv_append_count (GString *text, gint64 count, const char *noun)
{
  g_string_append_printf (text, "%" G_GINT64_FORMAT " %s%s", count, noun, count == 1 ? "" : "s");
}

gboolean
hv_require_trace (HvDb *db, HvTraceInfo *trace, GError **error)
{
  return hv_trace_get_info (db, trace, error) &&
         (trace->present ||
          hv_fail (error, HV_ERROR_INVALID,
                   "this run has no trace; measure with SCOREP_ENABLE_TRACING=true, or with hpcrun -t"));
}
