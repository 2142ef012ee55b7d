// A doubly linked list whose links live inside its members, so joining and leaving never allocate.
#pragma once

#include <stddef.h>

typedef struct ep_link {
    struct ep_link *previous, *next;
} ep_link;

/// Empty when zeroed. Its order reflects history that is not saved, so it must never decide an outcome.
typedef struct ep_list {
    ep_link *first;
} ep_list;

#define EP_CONTAINER(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define EP_LIST_EACH(link, list) for (ep_link * (link) = (list)->first; (link) != NULL; (link) = (link)->next)

static inline void ep_list_add(ep_list *list, ep_link *link)
{
    *link = (ep_link){.next = list->first};
    if (list->first != NULL) {
        list->first->previous = link;
    }
    list->first = link;
}

static inline void ep_list_remove(ep_list *list, ep_link *link)
{
    *(link->previous != NULL ? &link->previous->next : &list->first) = link->next;
    if (link->next != NULL) {
        link->next->previous = link->previous;
    }
}
