// Plays the scenarios with nothing but the simulation, and prints a line for each step: the state's hash, and a digest
// of the events and of what queries answer. Half way through each it prints a checkpoint.
//
// The input is what epicycle-pack wrote. If another probe's output follows that, each scenario starts from its
// checkpoint there instead.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "epicycle/plan.h"
#include "epicycle/query.h"
#include "sim/base/hash.h"
#include "tests/determinism/packing.h"
#include "tests/determinism/scenario.h"
#include "tests/determinism/slurp.h"
#include "tests/support/rows.h"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

static const char MARK[] = "checkpoint ";

void insist(bool holds, const char *why)
{
    if (!holds) {
        (void)fprintf(stderr, "probe: %s\n", why);
        exit(1);
    }
}

/// Takes a struct that is nothing but doubles. A NaN stands for what an orbit lacks, and its bits are not promised.
static void put_doubles(ep_bytes *out, const void *doubles, size_t size)
{
    for (const double *value = doubles; value < (const double *)doubles + size / sizeof *value; value++) {
        ep_put_double(out, isnan(*value) ? INFINITY : *value);
    }
}

static void put_events(ep_bytes *out, ep_world *world)
{
    size_t count;
    for (const ep_event *event = ep_world_take_events(world, &count); count > 0; event++, count--) {
        const uint64_t whole[] = {event->kind,  event->seq,      (uint64_t)event->at.tick, event->entity,
                                  event->other, event->maneuver, event->error.reason};
        for (size_t i = 0; i < EP_COUNT(whole); i++) {
            ep_put_varint(out, whole[i]);
        }
        ep_put_text(out, event->frame);
        ep_put_double(out, event->at.fraction);
        ep_put_double(out, event->speed);
        ep_put_vec3(out, event->position);
        ep_put_vec3(out, event->velocity);
        ep_put_vec3(out, event->delta_v);
    }
}

/// A coast is in the hash only as its epoch, so where it has got to has to be asked.
static void put_entity(ep_bytes *out, ep_world *world, ep_id id)
{
    static ep_path path;
    char name[24];
    ep_error error;
    ep_entity_info info;
    ep_format(name, sizeof name, "%" PRIu64, id);
    insist(ep_world_get_entity(world, id, NULL, &info, &error), error.message);
    put_doubles(out, &info.pose, sizeof info.pose);
    put_doubles(out, &info.orbit, info.has_orbit ? sizeof info.orbit : 0);
    insist(ep_world_get_entity(world, id, "s:HIP71683", &info, &error), error.message);
    put_doubles(out, &info.pose, sizeof info.pose);
    insist(ep_world_get_path(world, name, 1e5, &path, &error), error.message);
    for (size_t i = 0; i < path.count; i++) {
        ep_put_double(out, path.segments[i].end_time);
        ep_put_vec3(out, path.segments[i].end_position);
    }
}

static uint64_t digest_of(ep_world *world)
{
    ep_bytes all = {0};
    put_events(&all, world);
    for (ep_id id = ep_world_next_entity(world, 0); id != 0; id = ep_world_next_entity(world, id)) {
        put_entity(&all, world, id);
    }
    uint64_t digest = ep_hash_bytes(all.items, all.count);
    free(all.items);
    return digest;
}

/// With the definition, which commands may have patched.
static void print_checkpoint(ep_world *world)
{
    ep_bytes bytes = {0};
    pack_definition(&bytes, ep_world_definition(world));
    ep_checkpoint head = ep_world_save(world, put_row, &bytes);
    printf("%s%" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64, MARK, (uint64_t)head.tick,
           head.hash, head.entities_made, head.maneuvers_made, head.events_raised, head.patches);
    EP_EACH (byte, &bytes) {
        printf(" %x", *byte);
    }
    printf("\n");
    free(bytes.items);
}

/// Takes the next checkpoint off `record`.
static ep_world *resumed(char **record, ep_error *error)
{
    char *next = strstr(*record, MARK);
    insist(next != NULL, "a checkpoint is missing");
    ep_checkpoint head = {.tick = (int64_t)strtoull(next + strlen(MARK), &next, 16)};
    uint64_t *parts[] = {&head.hash, &head.entities_made, &head.maneuvers_made, &head.events_raised, &head.patches};
    for (size_t i = 0; i < EP_COUNT(parts); i++) {
        *parts[i] = strtoull(next, &next, 16);
    }
    ep_bytes bytes = {0};
    while (*next == ' ') {
        EP_PUSH(&bytes, (uint8_t)strtoul(next, &next, 16));
    }
    *record = next;
    ep_arena arena = {0};
    row_source source = {{bytes.items, bytes.count}};
    ep_world_def definition = unpack_definition(&source.in, &arena);
    ep_world *world = ep_world_restore(&definition, &head, get_row, &source, error);
    ep_arena_free(&arena);
    free(bytes.items);
    return world;
}

static void play(const scenario *story, const ep_world_def *definition, int variant, char **record)
{
    ep_error error = {0};
    ep_world *world = record != NULL          ? resumed(record, &error)
                      : story->create != NULL ? story->create(definition, variant)
                                              : ep_world_create(definition, &error);
    insist(world != NULL, error.message);
    int half = story->steps / 2;
    for (int step = record != NULL ? half : 0; step < story->steps; step++) {
        if (step == half && record == NULL) {
            print_checkpoint(world);
        }
        story->step(world, variant, step);
        uint64_t digest = digest_of(world);
        printf("%s: %s %d, step %d, tick %" PRId64 ", hash %016" PRIx64 ", digest %016" PRIx64 "\n",
               step < half ? "before" : "after", story->name, variant, step, ep_world_tick(world), ep_world_hash(world),
               digest);
    }
    ep_world_destroy(world);
}

int main(void)
{
    const scenario *const stories[] = {&moon_scenario, &anger_scenario, &shapes_scenario, &autopilot_scenario,
                                       &extreme_scenario};
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
    ep_bytes input = slurp(stdin);
    EP_PUSH(&input, 0);
    ep_reader in = {input.items, input.count - 1};
    ep_arena arena = {0};
    ep_world_def sources[SOURCE_COUNT];
    for (int i = 0; i < SOURCE_COUNT; i++) {
        sources[i] = unpack_definition(&in, &arena);
    }
    insist(!in.failed, "the input is not what epicycle-pack writes");
    char *record = (char *)in.next;
    for (size_t i = 0; i < EP_COUNT(stories); i++) {
        for (int variant = 0; variant < stories[i]->variants; variant++) {
            play(stories[i], &sources[stories[i]->source], variant, in.left > 0 ? &record : NULL);
        }
    }
    ep_arena_free(&arena);
    free(input.items);
    return fflush(stdout) != 0;
}
