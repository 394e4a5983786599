/* What there is to say about a pick, for tooltips and the context pane. */
#pragma once

#include "db/trace/calls.h"
#include "remote/procedure.h"
#include "views/chart/chart.h"
#include "views/timeline/strip.h"

typedef struct {
  char *name;
  char *value;
} HvFact;

typedef struct {
  char *title;
  GArray *facts;    /* HvFact */
  HvCall call;      /* that was picked, or that the event lies in; its frame may be HV_NONE */
  HvTimeRange span; /* of what was picked; zeros when that is not known */
} HvFacts;

/* With no title either. */
HvFacts *hv_facts_new_empty (HvLocationId location);
/* What the pick itself tells, without reading the file. */
HvFacts *hv_facts_new (HvDb *db, HvColoring *coloring, const HvPick *pick);
/* All of it. This one is for a worker thread. */
HvFacts *hv_facts_read (HvDb *db, HvColoring *coloring, const HvPick *pick, GError **error);
void hv_facts_free (HvFacts *self);

/* hv_facts_read() in the shape that an asker takes, wherever the run lies. */
extern const HvProcedure hv_facts_procedure;
gpointer hv_facts_question_new (HvDb *db, HvColoring *coloring, const HvPick *pick);
void hv_facts_question_free (gpointer question);
gpointer hv_facts_answer (gpointer question, GCancellable *cancellable, GError **error);

/* The title, and a line for each fact. */
void hv_facts_append_text (const HvFacts *self, GString *text);

/* Like "Messages". */
const char *hv_event_kind_title (HvEventKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvFacts, hv_facts_free)
