/* The rows of the master timeline: which locations each stands for, in what order. It never changes, and any
 * thread may use it. */
#pragma once

#include "db/location-set.h"

/* What the user has done to the rows. All zeros is nothing. */
typedef struct {
  const HvLocationId *order; /* all of the database's locations; NULL: by node, rank and thread */
  const guint8 *folded;      /* for each node of the system, or NULL */
  const HvLocationId *pinned;
  guint n_pinned;
  const char *filter; /* NULL, ranks like "0-3,8", or part of the name of a location, process or host */
} HvArrangement;

typedef enum {
  HV_LEVEL_HOST,
  HV_LEVEL_PROCESS,
  HV_LEVEL_LOCATION,
  HV_N_LEVELS,
} HvLaneLevel;

/* One location, or all that are folded into a process or host. */
typedef struct {
  guint32 first, end;       /* in `locations` */
  HvLaneLevel level;        /* of what it stands for */
  guint32 ids[HV_N_LEVELS]; /* its host, its process and its first location */
} HvLane;

typedef struct _HvLanes HvLanes;

struct _HvLanes {
  HvLane *lanes;
  guint32 n;
  guint32 n_pinned; /* these come first */
  HvLocationId *locations;
  guint32 n_locations;
  guint32 *lane_of;        /* for each of the database's locations; HV_NONE when it is not shown */
  int widths[HV_N_LEVELS]; /* of each level's column of labels; 0 when it would tell nothing */
  int label_width;
};

HvLanes *hv_lanes_new (HvDb *db, const HvLocationSet *chosen, const HvArrangement *arrangement);
HvLanes *hv_lanes_ref (HvLanes *self);
void hv_lanes_unref (HvLanes *self);

/* The lanes `first` to `end` - 1 around `lane` that belong to the same thing at `level`. */
void hv_lanes_find_group (const HvLanes *self, guint32 lane, HvLaneLevel level, guint32 *first, guint32 *end);
/* What its column says of a lane. */
char *hv_lane_dup_label (const HvLane *self, HvDb *db, HvLaneLevel level);

/* An `order` for an arrangement, as it is before the user changes it. */
HvLocationId *hv_lanes_dup_default_order (HvDb *db);
/* Changes `order` so that the lanes `first` to `end` - 1 come before lane `before`, or last when that is `n`.
 */
void hv_lanes_move (const HvLanes *self, HvDb *db, guint32 first, guint32 end, guint32 before,
                    HvLocationId *order);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvLanes, hv_lanes_unref)
