// A set of pointers that is kept in order: a B+ tree of two levels.
#pragma once

#include "sim/base/memory.h"

/// Empty when zeroed. It borrows its items.
typedef EP_ARRAY(struct ep_sorted_leaf *) ep_sorted_set;

/// Compares two items. A set must always be given the same one.
typedef int ep_item_order(const void *item, const void *other);

/// No equal item may be present.
void ep_sorted_add(ep_sorted_set *set, void *item, ep_item_order *order);
/// It must be present.
void ep_sorted_remove(ep_sorted_set *set, const void *item, ep_item_order *order);

// Each of these is NULL if there is none.
void *ep_sorted_first(const ep_sorted_set *set);
/// The first item that is not before `probe`.
void *ep_sorted_from(const ep_sorted_set *set, const void *probe, ep_item_order *order);
/// The first item that is after `probe`.
void *ep_sorted_after(const ep_sorted_set *set, const void *probe, ep_item_order *order);

/// Leaves it empty. `release` is called on each item, unless it is NULL.
void ep_sorted_free(ep_sorted_set *set, void (*release)(void *item));
