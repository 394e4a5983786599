#include "importers/binary/noreturn.h"

/* Functions that report an error and stop are short, and reading every callee would double the work. */
#define MAX_CALLEE_SIZE 512

struct _HvNoreturn {
  HvDisassembler *disassembler;
  HvSymbolTable *symbols;
  HvDebugInfo *info;
  GHashTable *verdicts; /* HvSymbol -> whether its name or code shows that it never returns */
};

HvNoreturn *
hv_noreturn_new (HvDisassembler *disassembler, HvSymbolTable *symbols, HvDebugInfo *info)
{
  HvNoreturn self = {disassembler, symbols, info, g_hash_table_new (NULL, NULL)};

  return g_memdup2 (&self, sizeof self);
}

void
hv_noreturn_free (HvNoreturn *self)
{
  g_hash_table_unref (self->verdicts);
  g_free (self);
}

static gboolean
is_well_known (const char *name)
{
  static const char *const names[] = {"abort",
                                      "exit",
                                      "_exit",
                                      "_Exit",
                                      "quick_exit",
                                      "err",
                                      "errx",
                                      "verr",
                                      "verrx",
                                      "pthread_exit",
                                      "thrd_exit",
                                      "longjmp",
                                      "_longjmp",
                                      "siglongjmp",
                                      "__longjmp_chk",
                                      "__assert_fail",
                                      "__assert_perror_fail",
                                      "__stack_chk_fail",
                                      "__chk_fail",
                                      "__fortify_fail",
                                      "_Unwind_Resume",
                                      "__cxa_rethrow",
                                      "__cxa_bad_cast",
                                      "__cxa_bad_typeid",
                                      "__cxa_call_unexpected",
                                      "__cxa_call_terminate",
                                      "__clang_call_terminate",
                                      "_ZSt9terminatev",
                                      "_gfortran_runtime_error",
                                      "_gfortran_runtime_error_at",
                                      "_gfortran_abort",
                                      "for_stop_core",
                                      "for_stop_core_quiet",
                                      NULL};
  static const char *const prefixes[] = {"__cxa_throw",        "_gfortran_stop_", "_gfortran_error_stop_",
                                         "_gfortran_os_error", "_gfortran_exit_", "_FortranAStopStatement"};

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (name, prefixes[i]))
      return TRUE;
  return g_strv_contains (names, name) ||
         (g_str_has_prefix (name, "_ZSt") && strstr (name, "__throw_") != NULL);
}

static gboolean
has_no_way_out (HvNoreturn *self, const HvSymbol *symbol)
{
  HvAddressRange range = {symbol->low, symbol->high};

  if (symbol->is_stub || !symbol->is_sized || range.high - range.low > MAX_CALLEE_SIZE)
    return FALSE;

  g_autoptr (HvMachineCode) code = hv_disassembler_read (self->disassembler, &range, 1);
  HvInstructionKind last = HV_INSTRUCTION_PLAIN;

  for (guint i = 0; i < code->instructions->len; i++) {
    const HvInstruction *instruction = &g_array_index (code->instructions, HvInstruction, i);
    gboolean jumps = instruction->kind == HV_INSTRUCTION_BRANCH || instruction->kind == HV_INSTRUCTION_JUMP;

    if (instruction->kind == HV_INSTRUCTION_LEAVE || instruction->kind == HV_INSTRUCTION_TABLE_JUMP ||
        (jumps && (instruction->target < range.low || instruction->target >= range.high)))
      return FALSE;
    if (instruction->kind != HV_INSTRUCTION_NOP)
      last = instruction->kind;
  }
  return last != HV_INSTRUCTION_PLAIN && last != HV_INSTRUCTION_BRANCH;
}

static gboolean
never_returns (HvNoreturn *self, const HvInstruction *call)
{
  if (call->kind == HV_INSTRUCTION_CALL_SLOT) {
    const char *name = hv_symbol_table_find_import (self->symbols, call->target);

    return name != NULL && (is_well_known (name) || hv_debug_info_is_noreturn (self->info, name));
  }

  const HvSymbol *symbol = hv_symbol_table_find (self->symbols, call->target);
  gpointer verdict;

  if (symbol == NULL || symbol->low != call->target)
    return FALSE;
  if (!g_hash_table_lookup_extended (self->verdicts, symbol, NULL, &verdict)) {
    verdict = GINT_TO_POINTER (is_well_known (symbol->name) || has_no_way_out (self, symbol));
    g_hash_table_insert (self->verdicts, (gpointer) symbol, verdict);
  }
  return verdict != NULL || hv_debug_info_is_noreturn (self->info, symbol->name);
}

void
hv_noreturn_mark_calls (HvNoreturn *self, HvMachineCode *code)
{
  for (guint i = 0; i < code->instructions->len; i++) {
    HvInstruction *call = &g_array_index (code->instructions, HvInstruction, i);

    if ((call->kind == HV_INSTRUCTION_CALL || call->kind == HV_INSTRUCTION_CALL_SLOT) &&
        never_returns (self, call))
      call->kind = HV_INSTRUCTION_STOP;
  }
}
