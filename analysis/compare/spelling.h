/* What is left of a function's name without all that depends on the tool or the compiler. */
#pragma once

#include <glib.h>

typedef struct {
  /* In lower case, with its scopes but no types: "ns::solve" for "int ns::Solve<3>(int) const", and also for
   * Fortran's "__ns_MOD_solve"; "mpi_send" for "PMPI_Send [libmpi.so]", "mpi_send_" and "MPI_Send()". */
  char *bare;
  char *parameters; /* without blanks and "const"; NULL when the name has none */
  gboolean is_template;
} HvSpelling;

HvSpelling hv_spelling_parse (const char *name);
void hv_spelling_clear (HvSpelling *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvSpelling, hv_spelling_clear)
