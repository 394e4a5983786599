#include "views/chart/palette.h"

/* Mostly Okabe and Ito's and Paul Tol's colours. MPI is red, as users of other tools expect. */
static const HvColor group_colors[HV_N_GROUPS] = {
    [HV_GROUP_APPLICATION] = HV_RGB (0x8fd0b4), [HV_GROUP_MPI] = HV_RGB (0xe25a36),
    [HV_GROUP_OPENMP] = HV_RGB (0xeda426),      [HV_GROUP_THREADS] = HV_RGB (0xf0e45c),
    [HV_GROUP_GPU_API] = HV_RGB (0xd28cea),     [HV_GROUP_GPU_KERNEL] = HV_RGB (0x5b3fa8),
    [HV_GROUP_IO] = HV_RGB (0x2a82d0),          [HV_GROUP_MEMORY] = HV_RGB (0x8c2b50),
    [HV_GROUP_SYSTEM] = HV_RGB (0x9fa2a8),      [HV_GROUP_MEASUREMENT] = HV_RGB (0x66686c),
};

static const HvColor application_colors[] = {
    HV_RGB (0x8fd0b4), HV_RGB (0x8cc8ec), HV_RGB (0xb2d894),
    HV_RGB (0x78c8cc), HV_RGB (0xaabef0), HV_RGB (0x84c898),
};

HvColor
hv_palette_group (HvGroup group)
{
  return group_colors[group < HV_N_GROUPS ? group : HV_GROUP_APPLICATION];
}

const char *
hv_palette_group_title (HvGroup group)
{
  static const char *const titles[HV_N_GROUPS] = {
      [HV_GROUP_APPLICATION] = "Application",
      [HV_GROUP_MPI] = "MPI",
      [HV_GROUP_OPENMP] = "OpenMP",
      [HV_GROUP_THREADS] = "Threads",
      [HV_GROUP_GPU_API] = "GPU API",
      [HV_GROUP_GPU_KERNEL] = "GPU kernel",
      [HV_GROUP_IO] = "I/O",
      [HV_GROUP_MEMORY] = "Memory",
      [HV_GROUP_SYSTEM] = "System",
      [HV_GROUP_MEASUREMENT] = "Measurement",
  };

  return titles[group < HV_N_GROUPS ? group : HV_GROUP_APPLICATION];
}

/* FNV-1a, then stirred, so that names which differ in their last letter get unlike colours. */
static guint32
hash_name (const char *name)
{
  guint32 hash = 2166136261U;

  for (const char *p = name; *p != '\0'; p++)
    hash = (hash ^ (guchar) *p) * 16777619U;
  hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
  return hash ^ hash >> 13;
}

HvColor
hv_palette_function (HvGroup group, const char *name)
{
  guint32 hash = hash_name (name);
  double shade = (hash & 255) / 127.5 - 1;
  HvColor base = group == HV_GROUP_APPLICATION
                     ? application_colors[(hash >> 8) % G_N_ELEMENTS (application_colors)]
                     : hv_palette_group (group);

  return shade < 0 ? hv_color_mix (base, (HvColor){0, 0, 0}, -0.1 * shade)
                   : hv_color_mix (base, (HvColor){1, 1, 1}, 0.22 * shade);
}

HvColor
hv_palette_db_function (HvDb *db, HvFunctionId function)
{
  if (function == HV_NONE)
    return (HvColor) HV_RGB (0xc4c6ca);

  const HvFunction *definition = &hv_db_get_functions (db, NULL)[function];
  return hv_palette_function (definition->group, hv_db_get_string (db, definition->name));
}

HvColor
hv_palette_heat (const HvTheme *theme, double fraction)
{
  enum {
    N_STOPS = 5
  };
  static const HvColor light[N_STOPS] = {HV_RGB (0xfff3d1), HV_RGB (0xfdcb78), HV_RGB (0xf68e42),
                                         HV_RGB (0xd8432c), HV_RGB (0x8a1230)};
  static const HvColor dark[N_STOPS] = {HV_RGB (0x352b45), HV_RGB (0x752c66), HV_RGB (0xc0434f),
                                        HV_RGB (0xf08536), HV_RGB (0xfbdc7c)};
  const HvColor *stops = theme->dark ? dark : light;
  double position = (fraction > 0 ? MIN (fraction, 1) : 0) * (N_STOPS - 1);
  int below = MIN ((int) position, N_STOPS - 2);

  return hv_color_mix (stops[below], stops[below + 1], position - below);
}
