/* User events: numbers that a program reported, such as the sizes of its messages. They are no costs of its
 * functions, so each is a row under "<user events>", with metrics of their own. */
#pragma once

#include "db/writer.h"
#include "importers/tau/sheet.h"

typedef struct _HvTauEvents HvTauEvents;

/* Adds their contexts and metrics; `used` says which of the catalogue have occurred. */
HvTauEvents *hv_tau_events_new (HvWriter *writer, const HvTauCatalogue *catalogue, const GByteArray *used);
void hv_tau_events_free (HvTauEvents *self);

void hv_tau_events_add_values (const HvTauEvents *self, HvValueSink *sink, HvLocationId location,
                               const GArray *rows);
