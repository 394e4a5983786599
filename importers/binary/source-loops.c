/* DWARF does not describe loops, and optimisers move instructions into them from all around. Branches and
 * calls stay where they were written, so they decide where a loop belongs. */
#include "importers/binary/source-loops.h"

#include "importers/binary/loop-nest.h"

/* Of one function. This bounds the memory that a damaged size can cost. */
#define MAX_CODE_SIZE ((guint64) 16 << 20)

struct _HvSourceLoops {
  HvSourceLoop *loops; /* numbered as in HvLoopNest */
  HvRangeMap *map;
};

/* How well an instruction's line stands for its loop, the best last. */
typedef enum {
  RANK_NONE,
  RANK_FOREIGN, /* not in the text of the loop's function */
  RANK_FOREIGN_TEST,
  RANK_BODY,
  RANK_TEST, /* a branch that leaves or repeats the loop */
} Rank;

typedef struct {
  gboolean has_scope;
  Rank rank;      /* of the line chosen so far */
  GArray *depths; /* for each instruction, how many of the loop's inlined calls are around it too */
} Evidence;

typedef struct {
  guint32 loop; /* the innermost */
  const HvInstruction *instruction;
  gboolean is_test;
  HvDebugPlace place; /* with no scope for the function itself */
} Member;

typedef struct {
  HvDebugInfo *info;
  const HvSite *function;
  const HvLoopNest *nest;
  GArray *members;
  Evidence *evidence;
  HvSourceLoop *loops;
} Placer;

static guint
get_depth (const HvDebugScope *scope)
{
  return scope != NULL ? scope->depth : 0;
}

static HvDebugScope *
climb_to (HvDebugScope *scope, guint depth)
{
  while (get_depth (scope) > depth)
    scope = scope->parent;
  return get_depth (scope) > 0 ? scope : NULL;
}

static HvDebugScope *
find_common_scope (HvDebugScope *a, HvDebugScope *b)
{
  a = climb_to (a, get_depth (b));
  b = climb_to (b, get_depth (a));
  while (a != b) {
    a = climb_to (a, get_depth (a) - 1);
    b = climb_to (b, get_depth (a));
  }
  return a;
}

static void
list_members (Placer *self, const HvMachineCode *code, const HvControlFlow *flow)
{
  const HvLoopNest *nest = self->nest;
  g_autofree gboolean *decides = g_new0 (gboolean, flow->n_blocks);

  for (guint i = 0; i < flow->edges->len; i++) {
    const HvBlockEdge *edge = &g_array_index (flow->edges, HvBlockEdge, i);
    guint32 loop = nest->loop_of[edge->from];
    guint32 next = nest->loop_of[edge->to];

    decides[edge->from] |=
        edge->to == nest->header_of[loop] || (next != loop && nest->parent_of[next] != loop);
  }
  for (guint i = 0; i < code->instructions->len; i++) {
    const HvInstruction *instruction = &g_array_index (code->instructions, HvInstruction, i);
    guint32 block = flow->block_of[i];
    Member member = {nest->loop_of[block], instruction,
                     decides[block] && instruction->kind == HV_INSTRUCTION_BRANCH};

    if (member.loop == 0)
      continue;
    member.place = hv_debug_info_find (self->info, instruction->address);
    member.place.scope = climb_to (member.place.scope, G_MAXUINT);
    g_array_append_val (self->members, member);
  }
}

static void
widen_scope (Placer *self, guint32 loop, HvDebugScope *scope)
{
  Evidence *evidence = &self->evidence[loop];

  self->loops[loop].scope = evidence->has_scope ? find_common_scope (self->loops[loop].scope, scope) : scope;
  evidence->has_scope = TRUE;
}

static void
span_branches (Placer *self)
{
  for (guint i = 0; i < self->members->len; i++) {
    const Member *member = &g_array_index (self->members, Member, i);
    HvInstructionKind kind = member->instruction->kind;

    /* A plain jump is the compiler's own, and so is what it gives line 0. */
    if (kind > HV_INSTRUCTION_NOP && kind != HV_INSTRUCTION_JUMP && member->place.line > 0)
      widen_scope (self, member->loop, member->place.scope);
  }
}

static int
compare_depths (const void *a, const void *b)
{
  return (int) *(const guint *) a - (int) *(const guint *) b;
}

/* A loop's only branch may be in an inlined comparison, so its scope must also hold most of its code. */
static void
span_most_code (Placer *self)
{
  for (guint i = 0; i < self->members->len; i++) {
    const Member *member = &g_array_index (self->members, Member, i);
    Evidence *evidence = &self->evidence[member->loop];
    HvDebugScope *scope = self->loops[member->loop].scope;
    guint depth = get_depth (find_common_scope (scope, member->place.scope));

    if (scope == NULL || member->place.line == 0 || member->instruction->kind == HV_INSTRUCTION_NOP)
      continue;
    if (evidence->depths == NULL)
      evidence->depths = g_array_new (FALSE, FALSE, sizeof (guint));
    g_array_append_val (evidence->depths, depth);
  }
  for (guint32 loop = 1; loop <= self->nest->n_loops; loop++) {
    g_autoptr (GArray) depths = g_steal_pointer (&self->evidence[loop].depths);

    if (depths != NULL) {
      g_array_sort (depths, compare_depths);
      self->loops[loop].scope =
          climb_to (self->loops[loop].scope, g_array_index (depths, guint, depths->len / 2));
    }
  }
}

static void
span_inner_loops (Placer *self)
{
  for (guint32 loop = 1; loop <= self->nest->n_loops; loop++) {
    guint32 parent = self->nest->parent_of[loop];

    if (parent != 0) {
      self->loops[loop].parent = &self->loops[parent];
      widen_scope (self, parent, self->loops[loop].scope);
    }
  }
}

/* The first line among the best ranked wins: a "break" or an inner loop's guard comes after the "for". */
static void
offer_line (Placer *self, const Member *member)
{
  HvSourceLoop *loop = &self->loops[member->loop];
  Evidence *evidence = &self->evidence[member->loop];
  const HvSite *owner =
      loop->scope != NULL ? hv_debug_info_get_site (self->info, loop->scope) : self->function;
  HvDebugPlace place = member->place;

  if (place.line == 0 || climb_to (place.scope, get_depth (loop->scope)) != loop->scope)
    return;
  if (place.scope != loop->scope) {
    const HvSite *call =
        hv_debug_info_get_site (self->info, climb_to (place.scope, get_depth (loop->scope) + 1));

    place.file = call->call_file;
    place.line = call->call_line;
  }

  Rank rank = member->is_test ? RANK_TEST : RANK_BODY;

  if (place.file != owner->file || place.line < owner->line)
    rank = member->is_test ? RANK_FOREIGN_TEST : RANK_FOREIGN;
  if (place.line > 0 && (rank > evidence->rank || (rank == evidence->rank && place.line < loop->line))) {
    evidence->rank = rank;
    loop->file = place.file;
    loop->line = place.line;
  }
}

/* A compiler that copies a loop's test, as for a "continue", makes two nested loops of one. */
static void
hide_copies (Placer *self)
{
  for (HvSourceLoop *loop = self->loops + 1; loop <= self->loops + self->nest->n_loops; loop++) {
    const HvSourceLoop *parent = loop->parent;

    if (parent != NULL && parent->scope == loop->scope && parent->file == loop->file &&
        parent->line == loop->line)
      loop->line = 0;
  }
}

static HvRangeMap *
map_members (GArray *members)
{
  HvRangeMap *map = hv_range_map_new ();

  for (guint i = 0; i < members->len;) {
    const Member *first = &g_array_index (members, Member, i);
    guint64 end = first->instruction->address;

    for (const Member *member = first;
         i < members->len && member->loop == first->loop && member->instruction->address == end;
         member++, i++)
      end += member->instruction->size;
    hv_range_map_add (map, first->instruction->address, end, first->loop);
  }
  return map;
}

static HvSourceLoops *
place_loops (HvDebugInfo *info, const HvSite *function, const HvMachineCode *code, const HvControlFlow *flow,
             const HvLoopNest *nest)
{
  HvSourceLoops *self = g_new (HvSourceLoops, 1);
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (Member));
  g_autofree Evidence *evidence = g_new0 (Evidence, nest->n_loops + 1);
  Placer placer = {info, function, nest, members, evidence, g_new0 (HvSourceLoop, nest->n_loops + 1)};

  list_members (&placer, code, flow);
  span_branches (&placer);
  span_most_code (&placer);
  span_inner_loops (&placer);
  for (guint i = 0; i < members->len; i++)
    offer_line (&placer, &g_array_index (members, Member, i));
  hide_copies (&placer);
  self->loops = placer.loops;
  self->map = map_members (members);
  return self;
}

static gboolean
is_too_large (GArray *ranges)
{
  guint64 size = 0;

  for (guint i = 0; i < ranges->len; i++) {
    const HvAddressRange *range = &g_array_index (ranges, HvAddressRange, i);

    size += MIN (range->high - range->low, MAX_CODE_SIZE);
  }
  return size >= MAX_CODE_SIZE;
}

static gboolean
may_go_back (const HvMachineCode *code)
{
  for (guint i = 0; i < code->instructions->len; i++) {
    const HvInstruction *instruction = &g_array_index (code->instructions, HvInstruction, i);

    if ((instruction->kind == HV_INSTRUCTION_BRANCH || instruction->kind == HV_INSTRUCTION_JUMP) &&
        instruction->target <= instruction->address)
      return TRUE;
  }
  return code->tables->len > 0;
}

HvSourceLoops *
hv_source_loops_new (const HvLoopContext *context, const HvSite *function, GArray *ranges)
{
  if (is_too_large (ranges))
    return NULL;

  const HvAddressRange *first = &g_array_index (ranges, HvAddressRange, 0);
  g_autoptr (HvMachineCode) code = hv_disassembler_read (context->disassembler, first, ranges->len);

  if (!may_go_back (code))
    return NULL;
  hv_noreturn_mark_calls (context->noreturn, code);

  g_autoptr (HvControlFlow) flow = hv_control_flow_new (code, first->low, context->file);
  g_autoptr (HvLoopNest) nest = hv_loop_nest_new (flow);

  return nest != NULL && nest->n_loops > 0 ? place_loops (context->info, function, code, flow, nest) : NULL;
}

void
hv_source_loops_free (HvSourceLoops *self)
{
  if (self == NULL)
    return;
  hv_range_map_free (self->map);
  g_free (self->loops);
  g_free (self);
}

const HvSourceLoop *
hv_source_loops_find (HvSourceLoops *self, guint64 address)
{
  guint32 loop;

  return hv_range_map_find (self->map, address, &loop) ? &self->loops[loop] : NULL;
}
