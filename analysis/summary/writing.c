#include "analysis/summary/survey.h"

#include "base/names.h"

/* A part that is less than this of its whole would show as 0.0%. */
#define LEAST_SHARE 0.0005
/* Of the whole run, which may be little more than MPI's start. */
#define LEAST_SAVING 0.02

const char *
hv_survey_print (HvSurvey *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return g_string_chunk_insert (self->summary->texts, text);
}

const char *
hv_survey_amount (HvSurvey *self, double cost)
{
  return hv_survey_print (self, "%s", hv_format_value (cost, self->unit).text);
}

static const HvFunction *
get_function (const HvSurvey *self, HvContextId context)
{
  return &hv_db_get_functions (self->db, NULL)[self->tree->function[context]];
}

const char *
hv_survey_name (HvSurvey *self, HvContextId context)
{
  g_autofree char *name = hv_name_shorten (hv_db_get_string (self->db, get_function (self, context)->name));
  const char *module = *name != '<' ? hv_name_find_module (name) : NULL;

  return hv_survey_print (self, "%.*s", module != NULL ? (int) (module - name) : G_MAXINT, name);
}

const char *
hv_survey_name_call (HvSurvey *self, HvContextId call)
{
  HvContextId caller = self->activities.caller[call];

  if (caller == HV_ROOT)
    return hv_survey_name (self, call);
  return hv_survey_print (self, "%s in %s", hv_survey_name (self, call), hv_survey_name (self, caller));
}

static const char *
print_place (HvSurvey *self, HvStringId file, guint32 line)
{
  if (file == 0 || line == 0)
    return NULL;
  return hv_survey_print (self, "%s:%u", hv_db_get_string (self->db, file), line);
}

const char *
hv_survey_place (HvSurvey *self, HvContextId frame)
{
  const HvFunction *function = get_function (self, frame);

  return frame != HV_ROOT ? print_place (self, function->file, function->line) : NULL;
}

const char *
hv_survey_place_call (HvSurvey *self, HvContextId call)
{
  const char *place = print_place (self, self->tree->file[call], self->tree->line[call]);

  /* An OpenMP construct is defined where it stands. */
  if (place == NULL && get_function (self, call)->group == HV_GROUP_OPENMP)
    place = hv_survey_place (self, call);
  return place != NULL ? place : hv_survey_place (self, self->activities.caller[call]);
}

const char *
hv_survey_name_location (HvSurvey *self, HvLocationId location)
{
  const HvLocation *found = &self->locations[location];
  guint32 process = self->process[location];

  if (process == HV_NONE || self->processes[process].n_threads == 1)
    return hv_survey_print (self, "rank %d", found->rank);
  if (self->n_processes == 1)
    return hv_survey_print (self, "thread %d", found->thread);
  return hv_survey_print (self, "thread %d of rank %d", found->thread, found->rank);
}

HvSummaryLink
hv_survey_link (HvSurvey *self, const char *metric, HvContextId context)
{
  return (HvSummaryLink){
      "top-down", metric != NULL && hv_survey_find (self, metric) != NULL ? metric : self->name, context};
}

HvSummaryLink
hv_survey_link_moment (HvSurvey *self, const char *metric, HvContextId context, HvTimeRange range,
                       HvLocationId location, HvContextId frame)
{
  HvSummaryLink link = hv_survey_link (self, metric, context);
  gint64 margin = (range.to - range.from) / 2 + 1;

  link.view = "timeline";
  link.range = (HvTimeRange){MAX (range.from - margin, 0), range.to + margin};
  link.spot = (HvSummarySpot){TRUE, location, frame, range.from + (range.to - range.from) / 2};
  return link;
}

void
hv_survey_begin_card (HvSurvey *self, HvSummaryCard card)
{
  card.rows = g_array_new (FALSE, FALSE, sizeof (HvSummaryRow));
  g_array_append_val (self->summary->cards, card);
}

HvSummaryRow *
hv_survey_add_figure (HvSurvey *self, const char *key, const char *name, double value, const char *unit)
{
  GArray *cards = self->summary->cards;
  GArray *rows = g_array_index (cards, HvSummaryCard, cards->len - 1).rows;
  HvSummaryRow row = {
      key, name, .unit = unit, .values = {value, NAN, NAN}, .share = NAN, .quiet = !isfinite (value)};

  g_array_append_val (rows, row);
  return &g_array_index (rows, HvSummaryRow, rows->len - 1);
}

HvSummaryRow *
hv_survey_add_part (HvSurvey *self, const char *key, const char *name, double cost, double whole, HvTone tone)
{
  HvSummaryRow *row = hv_survey_add_figure (self, key, name, cost, self->unit);

  row->share = whole > 0 ? cost / whole : NAN;
  row->tone = tone;
  row->quiet = !(row->share >= LEAST_SHARE);
  return row;
}

HvSummaryRow *
hv_survey_add_item (HvSurvey *self, const char *name, double value, double whole, HvTone tone)
{
  return hv_survey_add_part (self, NULL, name, value, whole, tone);
}

HvSummaryRow *
hv_survey_add_tally (HvSurvey *self, const HvSurveyTally *tally, const char *metric, double whole,
                     HvTone tone)
{
  HvSummaryRow *row =
      hv_survey_add_item (self, hv_survey_name (self, tally->context), tally->value, whole, tone);
  HvContextId caller = self->activities.caller[tally->context];

  row->link = hv_survey_link (self, metric, tally->context);
  if (tally->kind == HV_BY_FUNCTION) {
    row->place = hv_survey_place (self, tally->context);
    row->link = (HvSummaryLink){"flat", row->link.metric, .function = tally->key};
  } else {
    row->place = hv_survey_place_call (self, tally->context);
    row->detail = caller != HV_ROOT ? hv_survey_print (self, "in %s", hv_survey_name (self, caller)) : NULL;
  }
  return row;
}

void
hv_survey_remark (HvSurvey *self, const char *sentence)
{
  g_array_append_val (self->summary->remarks, sentence);
}

gboolean
hv_survey_is_notable (const HvSurvey *self, double saving, double share)
{
  return saving >= share * self->window && saving >= LEAST_SAVING * self->elapsed;
}

void
hv_survey_add_finding (HvSurvey *self, HvFinding finding)
{
  finding.saving = MIN (finding.saving, self->elapsed);
  finding.share = finding.saving / self->elapsed;
  g_array_append_val (self->summary->findings, finding);
}
