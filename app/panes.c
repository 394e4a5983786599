#include "app/panes.h"

#include "app/export-button.h"
#include "app/profile-page.h"
#include "app/timeline-page.h"
#include "db/comparison/comparison.h"
#include "views/call-graph/call-graph-view.h"
#include "views/callers/bottom-up-view.h"
#include "views/calling-context/top-down-view.h"
#include "views/compare/scaling-view.h"
#include "views/flame/flame-view.h"
#include "views/flat/flat-view.h"
#include "views/matrix/messages-page.h"
#include "views/metrics/metric-pane.h"
#include "views/score/score-view.h"
#include "views/source/source-pane.h"
#include "views/sql/sql-page.h"
#include "views/statistics/panels.h"
#include "views/summary/summary-page.h"
#include "views/system/system-view.h"
#include "views/threads/threads-view.h"
#include "views/timeline/legend.h"

const HvPane hv_panes[] = {
    {"summary", "Summary", "hv-summary-symbolic", HV_PLACE_PAGE, hv_summary_page_new, NULL, HV_FOR_RUNS},
    {"profile", "Profile", "hv-profile-symbolic", HV_PLACE_PAGE, hv_profile_page_new},
    {"timeline", "Timeline", "hv-timeline-symbolic", HV_PLACE_PAGE, hv_timeline_page_new, NULL, HV_FOR_RUNS},
    {"messages", "Messages", "hv-messages-symbolic", HV_PLACE_PAGE, hv_messages_page_new, NULL, HV_FOR_RUNS},
    {"sql", "SQL", "hv-sql-symbolic", HV_PLACE_PAGE, hv_sql_page_new},
    {"top-down", "Top-down", NULL, HV_PLACE_TAB, hv_top_down_view_new},
    {"bottom-up", "Bottom-up", NULL, HV_PLACE_TAB, hv_bottom_up_view_new},
    {"flat", "Flat", NULL, HV_PLACE_TAB, hv_flat_view_new},
    {"flame", "Flame graph", NULL, HV_PLACE_TAB, hv_flame_view_new},
    {"call-graph", "Call graph", NULL, HV_PLACE_TAB, hv_call_graph_view_new},
    {"threads", "Threads", NULL, HV_PLACE_TAB, hv_threads_view_new, .audience = HV_FOR_RUNS},
    {"scaling", "Scaling", NULL, HV_PLACE_TAB, hv_scaling_view_new, NULL, HV_FOR_COMPARISONS},
    {"score", "Score", NULL, HV_PLACE_TAB, hv_score_view_new, NULL, HV_FOR_RUNS},
    {"metrics", "Metrics", NULL, HV_PLACE_LEFT, hv_metric_pane_new},
    {"source", "Source", NULL, HV_PLACE_ABOVE, hv_source_pane_new, hv_source_pane_has_data},
    {"system", "System", "hv-pane-right-symbolic", HV_PLACE_RIGHT, hv_system_view_new,
     hv_system_view_has_data},
    {"timeline-source", "Source", NULL, HV_PLACE_TIMELINE_ABOVE, hv_source_pane_new},
    {"legend", "Legend", NULL, HV_PLACE_TIMELINE_PANEL, hv_legend_new},
    {"functions", "Functions", NULL, HV_PLACE_TIMELINE_PANEL, hv_function_panel_new},
    {"processes", "Processes", NULL, HV_PLACE_TIMELINE_PANEL, hv_process_panel_new},
    {"stacks", "Call stacks", NULL, HV_PLACE_TIMELINE_PANEL, hv_stack_panel_new},
    {"in-flight", "In flight", NULL, HV_PLACE_TIMELINE_PANEL, hv_open_message_panel_new},
    {"export", "Export", NULL, HV_PLACE_TOOL, hv_export_button_new},
    {NULL},
};

gboolean
hv_pane_is_for (const HvPane *self, HvRun *run)
{
  return self->audience !=
         (hv_db_count_compared_runs (hv_run_get_db (run)) > 0 ? HV_FOR_RUNS : HV_FOR_COMPARISONS);
}
