// The methods that read world data and timers.
#include "proto/json/records.h"
#include "server/rpc/methods.h"
#include "server/session/meter.h"

enum {
    DEFAULT_PAGE = 1000,
    /// What an entry counts for beyond its text, so that a page of small ones is bounded too.
    ENTRY_BYTES = 32
};

/// Seconds to find an entry and make its JSON. Its bytes are charged as the reply is written.
static const double COST_OF_ENTRY = 1e-6;

typedef struct get_params {
    const char *key;
} get_params;

static const ep_field GET_FIELDS[] = {EP_FIELD(get_params, key, "The whole of it.", .required = true, EP_A_KEY)};
static const ep_schema GET = EP_SCHEMA(get_params, GET_FIELDS);

static cJSON *get_data(const ep_call *call)
{
    ep_data_info info;
    bool is_shown = ep_world_get_data(call->world, ((const get_params *)call->params)->key, &info) &&
                    (info.is_public || ep_viewer_of(call->session) == NULL);
    cJSON *result = cJSON_CreateObject();
    ep_json_set(result, "value", is_shown ? cJSON_CreateRaw(info.value) : cJSON_CreateNull());
    return result;
}

typedef struct page_params {
    const char *prefix, *after;
    int limit;
} page_params;

static const ep_field PAGE_FIELDS[] = {
    EP_FIELD(page_params, prefix, "Only those that start with this.", EP_A_KEY),
    EP_FIELD(page_params, after, "Only later ones: the `next` of the page before.", EP_A_KEY),
    EP_FIELD(page_params, limit, "The most in a page, 1,000 by default.", .min = 1, .max = EP_MAX_PAGE),
};
static const ep_schema PAGE = EP_SCHEMA(page_params, PAGE_FIELDS);

/// The record of the first that matches, or NULL. It moves the filter past that, and adds its text to `bytes`.
typedef cJSON *entry_reader(const ep_world *world, ep_key_filter *filter, size_t *bytes);

static cJSON *read_data(const ep_world *world, ep_key_filter *filter, size_t *bytes)
{
    ep_data_info info;
    if (!ep_world_next_data(world, filter, &info)) {
        return NULL;
    }
    filter->after = info.key;
    *bytes += strlen(info.key) + strlen(info.value);
    return ep_data_json(&info);
}

static cJSON *read_timer(const ep_world *world, ep_key_filter *filter, size_t *bytes)
{
    ep_timer_info info;
    if (!ep_world_next_timer(world, filter, &info)) {
        return NULL;
    }
    filter->after = info.name;
    *bytes += strlen(info.name) + (info.data != NULL ? strlen(info.data) : 0);
    return ep_timer_json(&info);
}

/// A page is small enough to make at once, and so is all of one moment.
static cJSON *page_of(const ep_call *call, const char *key, entry_reader *read)
{
    const page_params *params = call->params;
    ep_key_filter filter = {
        .prefix = params->prefix, .after = params->after, .only_public = ep_viewer_of(call->session) != NULL};
    size_t limit = params->limit > 0 ? (size_t)params->limit : DEFAULT_PAGE;
    cJSON *result = cJSON_CreateObject();
    cJSON *entries = ep_json_set(result, key, cJSON_CreateArray());
    size_t count = 0;
    size_t bytes = 0;
    const char *last = NULL;
    cJSON *entry = read(call->world, &filter, &bytes);
    for (; entry != NULL && count < limit && bytes + count * ENTRY_BYTES <= EP_MAX_KEY_PAGE_BYTES; count++) {
        cJSON_AddItemToArray(entries, entry);
        last = filter.after;
        entry = read(call->world, &filter, &bytes);
    }
    ep_json_set_text(result, "next", entry != NULL ? last : NULL);
    cJSON_Delete(entry);
    ep_count_work(call->context, COST_OF_ENTRY * (double)count);
    return result;
}

static cJSON *list_data(const ep_call *call)
{
    return page_of(call, "entries", read_data);
}

static cJSON *list_timers(const ep_call *call)
{
    return page_of(call, "timers", read_timer);
}

const ep_server_method ep_data_methods[] = {
    {.name = "data.get",
     .help = "Returns a key's `value`, or null. To all but admins, a key that is not public is absent.",
     .access = EP_ACCESS_ANYONE,
     .params = &GET,
     .answer = get_data},
    {.name = "data.list",
     .help =
         "Returns `entries` in order of `key`, each with its `value` and whether it is `public`, and `next` if there "
         "are more. All but admins get only the public ones.",
     .access = EP_ACCESS_ANYONE,
     .params = &PAGE,
     .answer = list_data},
    {.name = "timer.list",
     .help =
         "Returns `timers` in order of `name`, each with the `time` at which it next fires, and `next` if there are "
         "more.",
     .access = EP_ACCESS_ADMIN,
     .params = &PAGE,
     .answer = list_timers},
    {0},
};
