/* The procedures behind queries.h and exports.h, for the server's table. */
#pragma once

#include "remote/procedure.h"

extern const HvProcedure hv_contexts_procedure, hv_functions_procedure, hv_metric_totals_procedure,
    hv_ahead_procedure, hv_flame_procedure, hv_butterfly_procedure, hv_spread_procedure,
    hv_function_summary_procedure, hv_process_summary_procedure, hv_stacks_procedure, hv_matrix_procedure,
    hv_messages_procedure, hv_open_messages_procedure, hv_message_summary_procedure, hv_export_procedure,
    hv_query_export_procedure;
