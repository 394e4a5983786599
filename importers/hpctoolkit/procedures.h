/* Functions as HPCToolkit names them, in its databases and in its measurements. */
#pragma once

#include "db/writer.h"

#define HV_UNKNOWN_PROCEDURE "<unknown procedure>"
/* Takes the cost that an input books on the root, which can have none. */
#define HV_UNATTRIBUTED "<unattributed>"

/* A function, with what its name says about its frames. */
typedef struct {
  HvFunctionId function;
  gboolean pseudo; /* stands for no code, like "<program root>" */
  gboolean idle;   /* "<no activity>" */
} HvHpcProcedure;

HvHpcProcedure hv_hpc_procedure_define (HvWriter *writer, const char *name, HvStringId file, guint32 line,
                                        HvStringId module);
HvHpcProcedure hv_hpc_procedure_define_pseudo (HvWriter *writer, const char *name);

/* For an instruction in no known function: "libc.so.6@0x1a86d". */
char *hv_hpc_procedure_dup_address_name (const char *module, guint64 address);
