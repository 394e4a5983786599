/* What a flame graph of the change between two runs has of its own: colours, words and a legend. */
#pragma once

#include "db/comparison/comparison.h"
#include "views/chart/canvas.h"

/* By the change against the larger of the two costs, so what is new or gone has the strongest. */
HvColor hv_flame_change_get_fill (const HvTheme *theme, double baseline, double difference);
/* Like "1.00 s in A, 1.50 s in B: +500 ms (1.50×)". */
void hv_flame_change_describe (GString *text, const HvChange *change, double baseline, double difference,
                               const char *unit);
/* At the right of `room`, if it fits. */
void hv_flame_change_draw_legend (HvCanvas *canvas, const HvChange *change, HvRect room);
