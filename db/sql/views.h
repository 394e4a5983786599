/* The views over the plain tables. A file has them for other programs; `query` trusts no file's, and makes
 * its own. */
#pragma once

/* The statements that create them, in the schema "main" or "temp". */
char *hv_views_dup_sql (const char *schema);
