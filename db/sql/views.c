#include "db/sql/views.h"

#include <glib.h>

/* Kinds 3 and 4 are loops and lines. The `substr` leaves what follows a path's last slash. */
static const char contexts[] =
    "SELECT c.id AS id, c.parent_id AS parent_id, c.depth AS depth,\n"
    "  CASE c.kind WHEN 0 THEN 'root' WHEN 1 THEN 'function' WHEN 2 THEN 'inlined' WHEN 3 THEN 'loop'\n"
    "    WHEN 4 THEN 'line' ELSE 'other' END AS kind,\n"
    "  CASE WHEN c.kind IN (3, 4) THEN CASE c.kind WHEN 3 THEN 'loop at ' ELSE '' END ||\n"
    "    coalesce(substr(site.text, length(rtrim(site.text, replace(site.text, '/', ''))) + 1), '?') ||\n"
    "    ':' || c.line ELSE coalesce(fn.text, '') END AS name,\n"
    "  CASE WHEN c.kind IN (3, 4) THEN site.text ELSE home.text END AS file,\n"
    "  nullif(CASE WHEN c.kind IN (3, 4) THEN c.line ELSE f.line END, 0) AS line,\n"
    "  (SELECT text FROM strings WHERE id = f.module_id) AS module,\n"
    "  CASE WHEN c.kind NOT IN (3, 4) THEN site.text END AS call_file,\n"
    "  CASE WHEN c.kind NOT IN (3, 4) THEN nullif(c.line, 0) END AS call_line,\n"
    "  (SELECT text FROM strings WHERE id = c.label_id) AS parameters,\n"
    "  c.function_id AS function_id, f.function_group AS function_group, c.last_id AS last_id\n"
    "  FROM context_defs c LEFT JOIN function_defs f ON f.id = c.function_id\n"
    "  LEFT JOIN strings fn ON fn.id = f.name_id LEFT JOIN strings home ON home.id = f.file_id\n"
    "  LEFT JOIN strings site ON site.id = c.file_id";

static const struct {
  const char *name, *select;
} views[] = {
    {"locations", "SELECT id, name, node, rank, thread, kind, parent_id FROM location_defs WHERE has_data"},
    {"contexts", contexts},
    {"communicator_members",
     "WITH RECURSIVE member AS (SELECT * FROM communicator_ranges UNION ALL\n"
     "  SELECT communicator, position + 1, rank + stride, stride, count - 1 FROM member WHERE count > 1)\n"
     "  SELECT communicator, position, rank FROM member"},
};

char *
hv_views_dup_sql (const char *schema)
{
  GString *sql = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (views); i++)
    g_string_append_printf (sql, "CREATE VIEW IF NOT EXISTS %s.%s AS %s;", schema, views[i].name,
                            views[i].select);
  return g_string_free (sql, FALSE);
}
