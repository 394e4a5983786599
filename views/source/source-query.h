/* The source pane's question: which file and line to show for a selection, its text and its costs. */
#pragma once

#include "db/outline/outline.h"
#include "db/profile/file-costs.h"
#include "loader/loader.h"
#include "remote/procedure.h"

typedef struct {
  HvProfile *profile;
  HvMeasure measure;
  HvTarget *target;      /* NULL: stay at `shown_file` and `shown_line` */
  gboolean call_site;    /* rather than the definition */
  HvStringId shown_file; /* whose text the pane has already, or 0 */
  guint32 shown_line;
  const HvLoadOptions *options;
  GStrv folders;
} HvSourceQuestion;

typedef struct {
  HvStringId file; /* 0 when the selection has no place in the source */
  guint32 line;
  gboolean in_caller; /* the selection has no place, so this is its caller's */
  char *text;         /* NULL when it is the shown file's, or `problem` is set */
  char *origin;
  GError *problem;
  GArray *costs;      /* HvLineCost */
  guint32 n_left_out; /* of a remote run: the cheapest lines of a file in which very many have costs */
  double total;
} HvSourceAnswer;

void hv_source_question_free (gpointer data);
void hv_source_answer_free (gpointer data);
gpointer hv_source_question_answer (gpointer data, GCancellable *cancellable, GError **error);
extern const HvProcedure hv_source_procedure;
