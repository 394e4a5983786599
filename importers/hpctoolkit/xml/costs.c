#include "importers/hpctoolkit/xml/costs.h"

#include <math.h>

/* Six digits are within 5e-6 of a value, and so is the sum of its parts. */
#define ROUNDING 1.1e-5

/* What an open element states for one series, and what was booked below it so far. */
typedef struct {
  guint32 series;
  guint32 outer; /* the series' account in the nearest element around this one, or HV_NONE */
  double inclusive, exclusive;
  double in_subtree;
  double in_frame; /* not below another frame */
  double in_lines; /* nor below a loop */
} Account;

typedef struct {
  HvElementKind kind;
  HvScopeId scope;
  HvScopeId pruned; /* HV_NONE until it is needed */
  guint first_account;
  gboolean has_children;
} Element;

struct _HvXmlCosts {
  HvWriter *writer;
  HvScopes *scopes;
  const HvSeries *series;
  HvValueSink *sink;
  GArray *elements;
  GArray *accounts;
  guint32 *innermost; /* for each series, an account or HV_NONE */
  guint64 n_pruned;
};

HvXmlCosts *
hv_xml_costs_new (HvWriter *writer, HvScopes *scopes, const GArray *series)
{
  HvXmlCosts *self = g_new0 (HvXmlCosts, 1);

  self->writer = writer;
  self->scopes = scopes;
  self->series = (const HvSeries *) series->data;
  self->sink = hv_value_sink_new (writer);
  self->elements = g_array_new (FALSE, FALSE, sizeof (Element));
  self->accounts = g_array_new (FALSE, FALSE, sizeof (Account));
  self->innermost = g_new (guint32, series->len);
  for (guint i = 0; i < series->len; i++)
    self->innermost[i] = HV_NONE;
  return self;
}

void
hv_xml_costs_free (HvXmlCosts *self)
{
  if (self->n_pruned > 0)
    hv_writer_note (self->writer, HV_SEVERITY_INFO, "pruned_contexts", self->n_pruned,
                    "hpcprof left out cheap contexts but kept their cost, which is shown as <pruned>");
  hv_value_sink_close (self->sink);
  g_array_unref (self->elements);
  g_array_unref (self->accounts);
  g_free (self->innermost);
  g_free (self);
}

static Element *
get_element (const HvXmlCosts *self)
{
  return &g_array_index (self->elements, Element, self->elements->len - 1);
}

void
hv_xml_costs_enter (HvXmlCosts *self, HvElementKind kind, HvScopeId scope)
{
  Element element = {kind, scope, HV_NONE, self->accounts->len, FALSE};

  if (self->elements->len > 0)
    get_element (self)->has_children = TRUE;
  g_array_append_val (self->elements, element);
}

static void
book (HvXmlCosts *self, guint32 series, HvScopeId scope, double value)
{
  if (value != 0)
    hv_value_sink_add (self->sink, self->series[series].metric,
                       hv_scopes_get_cost_context (self->scopes, scope), self->series[series].location,
                       value);
}

static Account *
get_account (HvXmlCosts *self, const Element *element, guint32 series)
{
  guint32 *innermost = &self->innermost[series];

  if (*innermost == HV_NONE || *innermost < element->first_account) {
    Account account = {.series = series, .outer = *innermost};

    *innermost = self->accounts->len;
    g_array_append_val (self->accounts, account);
  }
  return &g_array_index (self->accounts, Account, *innermost);
}

void
hv_xml_costs_add (HvXmlCosts *self, const HvXmlColumn *column, double value)
{
  const Element *element = get_element (self);

  if (column->use == HV_COLUMN_OWN && element->kind != HV_ELEMENT_ROOT)
    book (self, column->series, element->scope, value);
  /* An account that opens after the children has missed their costs. */
  if (element->has_children)
    return;
  if (column->use == HV_COLUMN_INCLUSIVE)
    get_account (self, element, column->series)->inclusive = value;
  else if (column->use == HV_COLUMN_EXCLUSIVE)
    get_account (self, element, column->series)->exclusive = value;
}

static void
book_own (HvXmlCosts *self, const Element *element, Account *account, double value)
{
  book (self, account->series, element->scope, value);
  if (!isfinite (value))
    return;
  account->in_subtree += value;
  account->in_frame += value;
  account->in_lines += value;
}

static void
book_pruned (HvXmlCosts *self, Element *element, Account *account, double value)
{
  if (element->pruned == HV_NONE) {
    HvHpcProcedure pruned = hv_hpc_procedure_define_pseudo (self->writer, "<pruned>");

    element->pruned = hv_scopes_add_frame (self->scopes, element->scope, &pruned, FALSE);
    self->n_pruned++;
  }
  book (self, account->series, element->pruned, value);
  account->in_subtree += value;
}

static void
book_remainder (HvXmlCosts *self, Element *element, Account *account)
{
  double noise = ROUNDING * fabs (account->inclusive);
  double remainder = account->inclusive - account->in_subtree;
  double own = 0;

  if (!self->series[account->series].has_inclusive || !(remainder > noise))
    return;
  if (element->kind == HV_ELEMENT_FRAME)
    own = account->exclusive - account->in_frame;
  else if (element->kind == HV_ELEMENT_LOOP)
    own = account->exclusive - account->in_lines;

  if (own > ROUNDING * account->exclusive)
    book_own (self, element, account, MIN (own, remainder));
  if (account->inclusive - account->in_subtree > noise)
    book_pruned (self, element, account, account->inclusive - account->in_subtree);
}

static void
close_account (HvXmlCosts *self, Element *element, Account *account)
{
  if (element->kind == HV_ELEMENT_STATEMENT && !element->has_children)
    book_own (self, element, account, account->exclusive != 0 ? account->exclusive : account->inclusive);
  else
    book_remainder (self, element, account);

  self->innermost[account->series] = account->outer;
  if (account->outer == HV_NONE)
    return;

  Account *outer = &g_array_index (self->accounts, Account, account->outer);
  outer->in_subtree += account->in_subtree;
  if (element->kind != HV_ELEMENT_FRAME)
    outer->in_frame += account->in_frame;
  if (element->kind != HV_ELEMENT_FRAME && element->kind != HV_ELEMENT_LOOP)
    outer->in_lines += account->in_lines;
}

void
hv_xml_costs_leave (HvXmlCosts *self)
{
  Element *element = get_element (self);

  for (guint i = element->first_account; i < self->accounts->len; i++)
    close_account (self, element, &g_array_index (self->accounts, Account, i));
  g_array_set_size (self->accounts, element->first_account);
  g_array_set_size (self->elements, self->elements->len - 1);
}
