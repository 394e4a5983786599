/* Lets a script that drives the window wait for it, through a method on the application's session bus:
 *
 *   org.hpcview.Script.Settle (u pause_ms, b with_questions)
 *
 * It returns when all input so far has been handled, the timers of up to `pause_ms` that it started have run,
 * every question is answered (if asked for), and every window has laid out and drawn the outcome. */
#pragma once

#include <gio/gio.h>

/* Does nothing without a session bus. */
void hv_settle_export (GApplication *application);
