// A line on a terminal that says how far long work has got. Anywhere else it prints nothing.
#pragma once

void ep_show_progress(double part);
/// Clears the line, if it was ever shown. Call it before printing anything else.
void ep_end_progress(void);
