/* An editor for SQL over the run's tables, and the result. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_SQL_PAGE (hv_sql_page_get_type ())
G_DECLARE_FINAL_TYPE (HvSqlPage, hv_sql_page, HV, SQL_PAGE, AdwBin)

GtkWidget *hv_sql_page_new (HvRun *run);
