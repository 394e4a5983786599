/* The Summary page as plain text, for a mail or a ticket. */
#pragma once

#include "analysis/summary/summary.h"

char *hv_summary_dup_text (const HvSummary *summary);
