// Taking up a renewed certificate, or rotated keys, without a restart.
#pragma once

#include "server/io/adapter.h"

/// Call it several times a second once the world is loaded. It reloads if that was asked for, or a file has changed.
void ep_keep_keys_fresh(ep_adapter *adapter);

/// Notes the files as they are, before they are first read.
void ep_note_key_files(ep_adapter *adapter);
