// What a node's world takes in. A piece is the bytes of a letter, or a method of its journal, a newline and the params.
#include <sodium.h>
#include <string.h>

#include "server/journal/commit.h"
#include "sim/cluster/ledger.h"
#include "sim/cluster/outbox.h"
#include "sim/handoff/departure.h"
#include "sim/handoff/node_commands.h"
#include "tests/fuzz/node.h"

enum {
    MOST_PIECES = 8
};

static void check_traveller(void *context, ep_id id, const char *frame)
{
    (void)context;
    INSIST(id != 0 && frame != NULL, "a traveller has no id or no frame");
}

static bool receive(ep_world *world, ep_reader piece, ep_error *error)
{
    ep_arena arena = {0};
    char *letter = ep_arena_allocate(&arena, 2 * piece.left + 1);
    sodium_bin2hex(letter, 2 * piece.left + 1, piece.next, piece.left);
    ep_visit_travellers(letter, check_traveller, NULL);
    ep_node_command command = {.method = EP_NODE_RECEIVE,
                               .node = "terra",
                               .seq = ep_ledger_count(world, EP_LEDGER_RECEIVED, "terra") + 1,
                               .letter = letter};
    bool is_taken = ep_world_apply_node_command(world, &command, &(ep_notice){0}, &arena, error);
    ep_arena_free(&arena);
    return is_taken;
}

static bool replay(ep_world *world, ep_reader piece, ep_error *error)
{
    char *method = text_of(piece);
    char *params = method + strcspn(method, "\n");
    if (*params != '\0') {
        *params++ = '\0';
    }
    ep_entry entry = {.tick = ep_world_tick(world), .method = method, .params = params};
    ep_commit commit = {.entries = {.items = &entry, .count = 1}};
    bool is_played = ep_play_step(world, &commit, &(size_t){0}, EP_THE_END, 1, error) != EP_PLAY_FAILED;
    free(method);
    return is_played;
}

static bool run(ep_reader input)
{
    ep_world *world = open_node("luna");
    // The letters are then from the past, and have to be carried forward.
    ep_world_advance(world, ep_world_tick(world) + 2, SIZE_MAX);
    bool is_accepted = input.left > 0;
    ep_reader piece;
    for (int i = 0; i < MOST_PIECES && next_piece(&input, &piece); i++) {
        ep_error error;
        uint64_t hash = ep_world_hash(world);
        if (!(piece.left > 0 && piece.next[0] >= 'a' ? replay : receive)(world, piece, &error)) {
            insist_on_explanation(&error);
            INSIST(ep_world_hash(world) == hash, "a refusal changed the world: %s", error.message);
            is_accepted = false;
        }
    }
    // As in a checkpoint, rows can be in range and yet absurd.
    ep_world_advance(world, ep_world_tick(world) + 3, 100);
    ep_world_hash(world);
    ep_world_destroy(world);
    return is_accepted;
}

typedef struct sower {
    seed_taker *take;
    void *context;
} sower;

static void sow_letter(void *context, const char *text)
{
    static const char *const SEQUELS[] = {
        "",
        "node.assign\n{'node':'mars','region':'universe'}\n--\nnode.assign\n{'node':'mars','region':'" LUNA_REGION "'}"
        "\n--\nnode.depart\n{'node':'mars'}\n--\nnode.pass_addresses\n{'node':'mars'}"
        "\n--\nnode.acknowledge\n{'node':'mars','seq':'1'}\n--\nnode.announce\n{'node':'*','notice':'a','params':'{}'}",
    };
    const sower *job = context;
    for (size_t i = 0; i < EP_COUNT(SEQUELS); i++) {
        ep_bytes seed = {0};
        ep_open_letter(text, &seed);
        end_piece(&seed);
        put_json(&seed, SEQUELS[i]);
        job->take(job->context, seed.items, seed.count);
        free(seed.items);
    }
}

static void sow(seed_taker *take, void *context)
{
    write_letters(sow_letter, &(sower){take, context});
}

const fuzz_target letter_target = {"letter", run, sow};
