// The man page, from the same tables as --help.
#pragma once

void ep_print_manual(void);
