/* Fits GTK to where the program runs, which is often a login node with no GPU and no session bus. */
#pragma once

/* Before GTK starts and before there are threads. What the user has set is left alone. */
void hv_environment_prepare (void);
/* As it was before that, for the user's programs. */
char **hv_environment_get_original (void);

/* The example run's folder, in the installation or the source tree; NULL when it is missing. */
char *hv_environment_find_example (void);
/* The `hpcview` that belongs to this window, or NULL. */
char *hv_environment_find_command (void);
