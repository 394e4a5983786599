/* The questions that a tree asks and their answers. The outline and the cursor live with the worker, so keys
 * that are pressed ahead of the screen still act on the right row. Each command says what profile and order
 * it expects, and each answer holds all that the table needs to be drawn. */
#pragma once

#include "remote/procedure.h"
#include "views/common/tree/bookmarks.h"

typedef enum {
  HV_VERB_REFRESH,
  HV_VERB_SELECT,   /* the row whose id is the argument */
  HV_VERB_TOGGLE,   /* selects that row, and folds or unfolds it */
  HV_VERB_MOVE,     /* by as many rows as the argument says */
  HV_VERB_STEP_IN,  /* unfolds, or goes to the first child */
  HV_VERB_STEP_OUT, /* folds, or goes to the parent */
  HV_VERB_EXPAND, /* as many levels as the argument says; 0 folds an unfolded row and unfolds a folded one */
  HV_VERB_COLLAPSE,
  HV_VERB_HOT_PATH,
  HV_VERB_ZOOM_IN,
  HV_VERB_ZOOM_OUT,
  HV_VERB_FLATTEN, /* by as many more levels as the argument says */
  HV_VERB_FIND,    /* the argument is 0 for the first match, 1 for the next and -1 for the previous */
  HV_VERB_REVEAL,
  HV_VERB_COPY, /* the cursor's row; with the argument 1, all rows in sight */
} HvTreeVerb;

typedef struct {
  HvColumn column; /* its metric is HV_NONE to sort by name */
  gboolean descending;
} HvTreeOrder;

typedef struct _HvTreeWorker HvTreeWorker;

/* `flattening` is what the tree starts with. */
HvTreeWorker *hv_tree_worker_new (HvTreeView view, gboolean start_on_hot_path, guint flattening);
void hv_tree_worker_unref (HvTreeWorker *self);

typedef struct {
  HvTreeWorker *worker;
  HvTreeVerb verb;
  gint64 argument;
  guint32 position;  /* of a row that the argument names */
  char *text;        /* to find */
  HvTarget *target;  /* to reveal */
  gconstpointer tag; /* comes back in the answer */

  HvProfile *profile;
  HvMeasure measure;
  HvTreeOrder order;
  GArray *columns;     /* HvColumn: those on the screen */
  GArray *all_columns; /* HvColumn: those to copy */
  guint32 top;         /* the first row on the screen; HV_NONE: where the command before left it */
  guint32 n_on_screen;
  HvBookmarks *place; /* borrowed: where a worker that has no outline starts, or NULL */
} HvTreeCommand;

HvTreeCommand *hv_tree_command_new (HvTreeWorker *worker, HvTreeVerb verb, gint64 argument);
void hv_tree_command_free (HvTreeCommand *self);
/* For an asker: joins steps of the cursor, so that a key that is held does not run ahead of a slow link. */
gboolean hv_tree_command_merge (gpointer waiting, gconstpointer next);

/* The tree after a command. */
typedef struct {
  HvTreeVerb verb;
  gconstpointer tag;
  HvProfile *profile;
  guint32 n_rows;
  HvPage *page;    /* the rows on the screen, and a screenful on either side */
  GArray *columns; /* of the page */
  guint32 top;     /* where to scroll to; HV_NONE: nowhere */

  guint32 cursor;   /* its position; HV_NONE when no row is selected */
  HvTarget *target; /* what it stands for: the same object for as long as the cursor stays */
  guint zoom_depth;
  guint flattening;

  gboolean found; /* by HV_VERB_REVEAL */
  HvMatch match;  /* by HV_VERB_FIND */
  char *copied;   /* by HV_VERB_COPY, */
  guint32 n_copied;
} HvTreeSight;

/* Takes an HvTreeCommand and gives an HvTreeSight; for a serial asker. */
gpointer hv_tree_command_answer (gpointer question, GCancellable *cancellable, GError **error);
/* Does the slow part of a tree's first command ahead of it, knowing only the profile, the order and some
 * columns. It gives neither an answer nor an error: what fails here fails again there. */
gpointer hv_tree_command_prepare (gpointer question, GCancellable *cancellable, GError **error);
extern const HvProcedure hv_tree_procedure;

void hv_tree_sight_free (HvTreeSight *self);
/* The position of a row of the page, or HV_NONE. */
guint32 hv_tree_sight_find (const HvTreeSight *self, HvRowId row);
/* NULL when the page does not have it. */
const HvRow *hv_tree_sight_get_row (const HvTreeSight *self, guint32 position);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvTreeSight, hv_tree_sight_free)
