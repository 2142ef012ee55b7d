// The methods that list entities and systems. A list can be long, so a job writes it.
#include "proto/json/records.h"
#include "server/rpc/methods.h"
#include "sim/query/entities.h"
#include "sim/universe/galaxy.h"
#include "sim/universe/schemas.h"

enum {
    /// Entities that one step looks at. An unfiltered page fits in one, and so is all of one moment.
    SCAN_BUDGET = 16384,
    /// The same where each has its names searched, which can take far longer.
    SEARCH_BUDGET = 256,
    SYSTEMS_A_STEP = 32
};

typedef struct list_params {
    ep_filter filter;
    const char *search;
    int limit;
} list_params;

static const ep_field LIST_FIELDS[] = {
    EP_FIELD_AS("frame", list_params, filter.frame, "Only those in this frame or below it.", EP_A_FRAME),
    EP_FIELD_AS("class", list_params, filter.class_name, "Only those of this class.", EP_PLAIN_NAME),
    EP_FIELD_AS("owner", list_params, filter.owner, "Only those of this account.", EP_PLAIN_NAME),
    EP_FIELD(list_params, search,
             "Only those with this id, or with this in their name, class or owner. A to Z match a to z.",
             EP_PLAIN_NAME),
    EP_FIELD_AS("after", list_params, filter.after, "Only higher ids: the `next` of the page before."),
    EP_FIELD(list_params, limit, "The size of a page, 1,000 by default.", .min = 1, .max = EP_MAX_PAGE),
};
static const ep_schema LIST = EP_SCHEMA(list_params, LIST_FIELDS);

typedef struct entity_page {
    ep_job job;
    ep_filter filter;
    const char *search;
    size_t limit;
    ep_id *ids; ///< Room for one more than the limit, which tells whether there is another page.
    ep_record_list records;
    bool is_read, has_next;
} entity_page;

static bool read_more(entity_page *page, ep_world *world, ep_error *error)
{
    size_t count = page->limit + 1 - page->records.count;
    size_t budget = page->search != NULL ? SEARCH_BUDGET : SCAN_BUDGET;
    if (!ep_world_scan_entities(world, &page->filter, page->search, budget, page->ids, &count, error)) {
        return false;
    }
    ep_record_list_reserve(&page->records, &page->job, count);
    for (size_t i = 0; i < count && !page->has_next; i++) {
        page->has_next = page->records.count == page->limit ||
                         !ep_record_list_add(&page->records, &page->job, world, page->ids[i], page->filter.viewer);
    }
    page->is_read = page->has_next || ep_world_next_entity(world, page->filter.after) == 0;
    return true;
}

static ep_job_status write_page(ep_job *job, ep_world *world, ep_bytes *out, ep_error *error)
{
    entity_page *page = (entity_page *)job;
    if (!page->is_read) {
        return read_more(page, world, error) ? EP_JOB_GOING_ON : EP_JOB_FAILED;
    }
    ep_json_append(out, page->records.written == 0 ? "{\"entities\":[" : "", NULL);
    if (ep_record_list_write(&page->records, out)) {
        return EP_JOB_GOING_ON;
    }
    ep_json_append(out, "],\"next\":",
                   page->has_next ? ep_json_id(page->records.entities[page->records.count - 1].id)
                                  : cJSON_CreateNull());
    ep_json_append(out, "}", NULL);
    return EP_JOB_DONE;
}

static cJSON *list_entities(const ep_call *call)
{
    const list_params *params = call->params;
    entity_page *page = ep_job_create(sizeof *page, write_page);
    ep_job *job = &page->job;
    page->filter = (ep_filter){
        .frame = ep_job_keep_text(job, params->filter.frame),
        .class_name = ep_job_keep_text(job, params->filter.class_name),
        .owner = ep_job_keep_text(job, params->filter.owner),
        .after = params->filter.after,
        .viewer = ep_job_keep_text(job, ep_viewer_of(call->session)),
    };
    page->search = ep_job_keep_text(job, params->search);
    page->limit = params->limit > 0 ? (size_t)params->limit : 1000;
    page->ids = ep_job_allocate(job, (page->limit + 1) * sizeof *page->ids);
    *call->job = job;
    // The first part is read at once, so that it follows just the requests before it.
    if (!read_more(page, call->world, call->error)) {
        ep_job_free(job);
        *call->job = NULL;
    }
    return NULL;
}

typedef struct search_params {
    const char *frame;
    ep_vec3 position;
    double radius;
    int limit;
} search_params;

static const ep_field SEARCH_FIELDS[] = {
    EP_FIELD(search_params, frame, "Where to search from.", .required = true, EP_A_FRAME),
    EP_FIELD(search_params, position, "A point of that frame, by default its origin.",
             EP_PLUS_OR_MINUS(EP_MAX_DISTANCE)),
    EP_FIELD(search_params, radius, "By default, 15 light years.", .min = 1, .max = EP_MAX_SEARCH_RADIUS),
    EP_FIELD(search_params, limit, "The most to list, 100 by default.", .min = 1, .max = EP_MAX_PAGE),
};
static const ep_schema SEARCH = EP_SCHEMA(search_params, SEARCH_FIELDS);

typedef struct system_page {
    ep_job job;
    ep_system_info *systems;
    size_t count, written;
} system_page;

static ep_job_status write_systems(ep_job *job, ep_world *world, ep_bytes *out, ep_error *error)
{
    (void)world, (void)error;
    system_page *page = (system_page *)job;
    ep_json_append(out, page->written == 0 ? "{\"systems\":[" : "", NULL);
    for (int i = 0; i < SYSTEMS_A_STEP && page->written < page->count; i++, page->written++) {
        ep_json_append(out, page->written > 0 ? "," : "", ep_system_json(&page->systems[page->written]));
    }
    if (page->written < page->count) {
        return EP_JOB_GOING_ON;
    }
    ep_json_append(out, "]}", NULL);
    return EP_JOB_DONE;
}

static cJSON *list_systems(const ep_call *call)
{
    const search_params *params = call->params;
    double radius = params->radius > 0 ? params->radius : 15 * EP_LIGHT_YEAR;
    system_page *page = ep_job_create(sizeof *page, write_systems);
    page->count = params->limit > 0 ? (size_t)params->limit : 100;
    page->systems = ep_job_allocate(&page->job, page->count * sizeof *page->systems);
    if (ep_world_systems_near(call->world, params->frame, params->position, radius, page->systems, &page->count,
                              call->error)) {
        *call->job = &page->job;
    } else {
        ep_job_free(&page->job);
    }
    return NULL;
}

const ep_server_method ep_list_methods[] = {
    {.name = "entity.list",
     .help = "Returns `entities` in order of id, and `next` if there are more.",
     .access = EP_ACCESS_ANYONE,
     .params = &LIST,
     .answer = list_entities},
    {.name = "system.list",
     .help = "Returns the `systems` near a point, nearest first.",
     .access = EP_ACCESS_ANYONE,
     .params = &SEARCH,
     .answer = list_systems},
    {0},
};
