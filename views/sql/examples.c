#include "views/sql/examples.h"

const HvSqlExample hv_sql_examples[] = {
    {"Costliest functions", "SELECT name, file, exclusive, inclusive\n"
                            "FROM functions WHERE metric = METRIC\n"
                            "ORDER BY exclusive DESC LIMIT 50"},
    {"Costliest lines", "SELECT file, line, exclusive\n"
                        "FROM lines WHERE metric = METRIC\n"
                        "ORDER BY exclusive DESC LIMIT 50"},
    {"Cost by rank", "SELECT rank, node, count(*) AS threads, sum(inclusive) AS cost\n"
                     "FROM location_profile JOIN locations ON id = location_id\n"
                     "WHERE metric = METRIC AND context_id = 0\n"
                     "GROUP BY rank ORDER BY cost DESC"},
    {"Cost by function group", "SELECT function_group, sum(exclusive) AS cost\n"
                               "FROM functions WHERE metric = METRIC\n"
                               "GROUP BY function_group ORDER BY cost DESC"},
    {"Callers and callees", "SELECT caller.name AS caller, callee.name AS callee, sum(inclusive) AS cost\n"
                            "FROM contexts callee JOIN contexts caller ON caller.id = callee.parent_id\n"
                            "JOIN profile ON context_id = callee.id AND metric = METRIC\n"
                            "WHERE callee.kind = 'function'\n"
                            "GROUP BY 1, 2 ORDER BY cost DESC LIMIT 50"},
    {"Longest calls of a trace", "SELECT name, location_id, start_ns, end_ns - start_ns AS duration_ns\n"
                                 "FROM slices WHERE depth > 0\n"
                                 "ORDER BY duration_ns DESC LIMIT 50"},
    {"Messages between ranks",
     "SELECT s.rank AS sender, r.rank AS receiver, count(*) AS messages, sum(bytes) AS bytes\n"
     "FROM messages JOIN locations s ON s.id = sender JOIN locations r ON r.id = receiver\n"
     "GROUP BY 1, 2 ORDER BY bytes DESC"},
    {"Metrics", "SELECT name, unit, total, aggregation, description FROM metrics"},
    {"Tables and their columns",
     "SELECT t.name AS \"table\", (SELECT group_concat(name, ', ') FROM pragma_table_info(t.name)) AS "
     "columns\n"
     "FROM (SELECT name FROM temp.sqlite_schema\n"
     "      UNION VALUES ('contexts'), ('locations'), ('system_nodes'), ('notes'), ('properties')) t"},
    {NULL},
};

char *
hv_sql_example_dup_text (const HvSqlExample *example, const char *metric)
{
  g_autoptr (GString) literal = g_string_new (metric != NULL ? metric : "time");
  GString *text = g_string_new (example->sql);

  g_string_replace (literal, "'", "''", 0);
  g_string_append_c (g_string_prepend_c (literal, '\''), '\'');
  g_string_replace (text, "METRIC", literal->str, 1);
  return g_string_free (text, FALSE);
}
