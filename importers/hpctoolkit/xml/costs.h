/* Turns the values of experiment.xml's elements into own costs.
 *
 * These are the values of the statements. Those of other elements have only six digits, but they also include
 * the subtrees that hpcprof pruned as too cheap: what exceeds the statements below by more than rounding is
 * booked too, so that inclusive values and totals stay as stored. */
#pragma once

#include "importers/hpctoolkit/scopes.h"
#include "importers/hpctoolkit/xml/columns.h"

typedef enum {
  HV_ELEMENT_ROOT,
  HV_ELEMENT_FRAME,
  HV_ELEMENT_LOOP,
  HV_ELEMENT_CALL,
  HV_ELEMENT_FILE_SWITCH, /* code from another file that is no frame */
  HV_ELEMENT_STATEMENT,
} HvElementKind;

typedef struct _HvXmlCosts HvXmlCosts;

/* `series` (HvSeries) and `scopes` are borrowed. */
HvXmlCosts *hv_xml_costs_new (HvWriter *writer, HvScopes *scopes, const GArray *series);
void hv_xml_costs_free (HvXmlCosts *self);

void hv_xml_costs_enter (HvXmlCosts *self, HvElementKind kind, HvScopeId scope);
/* A value of the innermost element. */
void hv_xml_costs_add (HvXmlCosts *self, const HvXmlColumn *column, double value);
void hv_xml_costs_leave (HvXmlCosts *self);
