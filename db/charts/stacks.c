#include "db/charts/stacks-private.h"

#include "db/items.h"

/* Sorting a stack costs about as much as taking it through so many levels, which are more than a screen has.
 */
#define LEVELS_BETWEEN_STARTS 128
#define MIN_STACKS 32

gboolean
hv_convoy_would_pay (guint32 n, guint32 level)
{
  return n >= MIN_STACKS && level > 0 && level % LEVELS_BETWEEN_STARTS == 0;
}

/* As if at random, but the same each time. */
static HvContextId
choose_guide (const HvStack *stacks, guint32 n, guint32 level)
{
  guint64 mixed = ((guint64) level << 32 | stacks[0].origin) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  return stacks[(mixed >> 32) % n].frame;
}

static guint32
count_shared_levels (const HvTree *tree, const HvChains *chains, HvContextId a, HvContextId b)
{
  if (a == HV_ROOT || b == HV_ROOT || tree->function[a] != tree->function[b])
    return 0;
  return 1 + hv_chains_count_shared (chains, a, b);
}

HvContextId
hv_convoy_start (const HvTree *tree, const HvChains *chains, HvStack *stacks, guint32 n, guint32 level,
                 HvStack *sums)
{
  g_autofree HvStack *before = g_memdup2 (stacks, n * sizeof *stacks);
  g_autofree HvItem *items = g_new (HvItem, n);
  HvContextId guide = choose_guide (stacks, n, level);

  for (guint32 i = 0; i < n; i++)
    items[i] = (HvItem){G_MAXUINT32 - count_shared_levels (tree, chains, stacks[i].frame, guide), i};
  hv_items_sort (items, n);
  for (guint32 i = 0; i < n; i++) {
    HvStack stack = before[items[i].id];
    guint32 steps = G_MAXUINT32 - (guint32) items[i].key;

    if (steps > hv_chains_get_length (chains, stack.frame))
      stack.frame = HV_ROOT;
    else if (steps > 0)
      stack.frame = hv_chains_follow (chains, stack.frame, steps);
    stack.last_level = level + steps;
    stacks[i] = sums[i] = stack;
    if (i > 0)
      hv_stack_add (&sums[i], &sums[i - 1]);
  }
  return guide;
}

guint32
hv_convoy_count (const HvStack *stacks, guint32 n, guint32 level)
{
  if (n == 0 || stacks[0].last_level <= level)
    return 0;
  while (stacks[n - 1].last_level <= level)
    n--;
  return n;
}
