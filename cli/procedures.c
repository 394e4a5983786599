#include "cli/procedures.h"

#include "remote/procedures.h"
#include "views/common/tree/command.h"
#include "views/compare/scaling-fetch.h"
#include "views/score/score-query.h"
#include "views/source/source-query.h"
#include "views/sql/sql-query.h"
#include "views/summary/summary-query.h"
#include "views/threads/fetch.h"
#include "views/timeline/facts.h"
#include "views/timeline/search.h"
#include "views/timeline/strip-wire.h"
#include "views/timeline/worst.h"

/* clang-format off */
const HvProcedure *const hv_procedures[] = {
    &hv_ahead_procedure,
    &hv_butterfly_procedure,
    &hv_contexts_procedure,
    &hv_export_procedure,
    &hv_facts_procedure,
    &hv_flame_procedure,
    &hv_function_summary_procedure,
    &hv_functions_procedure,
    &hv_matrix_procedure,
    &hv_message_summary_procedure,
    &hv_messages_procedure,
    &hv_metric_totals_procedure,
    &hv_open_messages_procedure,
    &hv_process_summary_procedure,
    &hv_query_export_procedure,
    &hv_scaling_procedure,
    &hv_score_procedure,
    &hv_search_procedure,
    &hv_source_procedure,
    &hv_spread_procedure,
    &hv_sql_procedure,
    &hv_stacks_procedure,
    &hv_strip_procedure,
    &hv_summary_procedure,
    &hv_thread_table_procedure,
    &hv_tree_procedure,
    &hv_worst_waits_procedure,
    NULL,
};
/* clang-format on */
