// Counting changes to entities, so that a server need not look at those that have had none.
#pragma once

/// Entities whose ids differ by a multiple of this share a revision, which keeps the table in the processor's cache.
#define EP_REVISIONS 32768
