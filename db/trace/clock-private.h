/* Turns clock ticks into nanoseconds, rounded exactly and without a division. */
#pragma once

#include <glib.h>

/* Times stay below this, about 146 years, so that sums and differences of two never overflow. */
#define HV_MAX_TIME (G_GINT64_CONSTANT (1) << 62)

__extension__ typedef unsigned __int128 HvWide;

/* A tick lasts whole + high / 2^64 + low / 2^128 nanoseconds. */
typedef struct {
  guint64 whole, high, low;
  guint64 max_ticks;    /* the last whose time is below HV_MAX_TIME */
  guint64 ticks_per_ns; /* rounded up */
} HvClock;

static inline HvClock
hv_clock_for_rate (guint64 ticks_per_second)
{
  const guint64 giga = 1000000000;
  HvWide first = (HvWide) (giga % ticks_per_second) << 64;
  HvWide second = (first % ticks_per_second) << 64;
  /* Rounded up, so that an exact half is never taken for less. */
  HvWide fraction = (first / ticks_per_second << 64) + (second + ticks_per_second - 1) / ticks_per_second;
  HvWide max_ticks = (HvWide) (HV_MAX_TIME - 1) * ticks_per_second / giga;

  return (HvClock){giga / ticks_per_second, (guint64) (fraction >> 64), (guint64) fraction,
                   (guint64) MIN (max_ticks, G_MAXUINT64), (ticks_per_second - 1) / giga + 1};
}

/* Later ticks than `max_ticks` give its time. */
static inline gint64
hv_clock_to_ns (const HvClock *self, guint64 ticks)
{
  guint64 held = MIN (ticks, self->max_ticks);
  HvWide part = (HvWide) held * self->high;
  guint64 fraction, rest = (guint64) (((HvWide) held * self->low) >> 64);
  guint64 carry = __builtin_add_overflow ((guint64) part, rest, &fraction);

  /* In halves, since a sum of wide numbers makes the compiler go through memory. */
  return (gint64) (held * self->whole + (guint64) (part >> 64) + carry + (fraction >> 63));
}
