// epicycle bots: play many real clients against a running server.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "epicycle/client.h"
#include "proto/client/platform.h"
#include "proto/client/replica_internal.h"
#include "proto/json/value.h"
#include "server/accounts/token.h"
#include "server/cli/connect.h"
#include "server/cli/options.h"
#include "server/cli/quantities.h"
#include "server/cli/secret.h"
#include "server/io/ports.h"
#include "sim/base/error.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"

/// Milliseconds between one bot's changes of mind, and between its turns to steer and to poll.
enum {
    WHIM_MS = 500,
    ROUND_MS = 50,
    SLICES = 10
};

/// Degrees a second at which a bot that walks may turn.
static const double TURN_RATE = 120;

typedef struct bot {
    ep_client *client;
    ep_id entity;
    bool walks, is_watching;
    int64_t next_whim;
    double whim, stick, yaw_deg;
    uint64_t packets, by_udp, bytes;
} bot;

/// The one that the world gives it, or else the one that has its name.
static bool take_entity(bot *player, const char *account, ep_error *error)
{
    cJSON *welcome = ep_json_parse(ep_client_welcome(player->client), strlen(ep_client_welcome(player->client)), error);
    const char *id = ep_json_get_text(welcome, "entity");
    char params[128];
    ep_format(params, sizeof params, "{\"entity\": \"%s\"}", id != NULL ? id : account);
    cJSON_Delete(welcome);
    const char *record = ep_client_call(player->client, "entity.get", params, error);
    cJSON *json = record != NULL ? ep_json_parse(record, strlen(record), error) : NULL;
    bool has_entity =
        ep_json_get_text(json, "id") != NULL && ep_parse_id(ep_json_get_text(json, "id"), &player->entity);
    player->walks = ep_json_get(json, "character") != NULL;
    cJSON_Delete(json);
    if (!has_entity) {
        return EP_INVALID(error, "",
                          "a bot was given no entity: the world needs a \"players.spawn\" with room for it, or an "
                          "entity named \"%s\"",
                          account);
    }
    return true;
}

static bool join(bot *player, size_t number, ep_client_options options, ep_signer signer, ep_error *error)
{
    char account[32];
    ep_format(account, sizeof account, "bot-%zu", number + 1);
    char *token = ep_token_for(signer, EP_ROLE_PLAYER, account, EP_BRIEF_TOKEN);
    options.token = token;
    player->client = ep_client_connect(&options, error);
    free(token);
    return player->client != NULL && take_entity(player, account, error);
}

/// It eases the stick toward its whim, so there is a new input in every round, as there is from a hand on a mouse.
static void steer(bot *player, ep_random *random)
{
    if (ep_milliseconds() >= player->next_whim) {
        player->whim = ep_random_between(random, -1, 1);
        player->next_whim = ep_milliseconds() + WHIM_MS;
    }
    player->stick += (player->whim - player->stick) / 4;
    player->yaw_deg += player->stick * TURN_RATE * ROUND_MS / 1000;
    ep_input input = {.entity = player->entity,
                      .walks = player->walks,
                      .move = {0, 0, player->walks ? -1 : -0.1 - player->stick / 20},
                      .torque = {0, player->stick / 10, 0},
                      .turns = true,
                      .yaw_deg = player->yaw_deg};
    ep_replica_input(ep_client_replica(player->client), &input);
}

/// It waits for no answer, so that a busy server holds up no other bot.
static bool start_watching(bot *player, ep_error *error)
{
    char params[128];
    ep_format(params, sizeof params,
              "{\"entity\": \"%" PRIu64 "\", \"encoding\": \"binary\", \"budget\": 128000, \"limit\": 1024}",
              player->entity);
    player->is_watching = true;
    ep_client_replica(player->client)->is_unseen = true;
    return ep_client_send(player->client, "watch", params, error) != 0;
}

static bool play(bot *player, ep_random *random, ep_error *error)
{
    if (!player->is_watching) {
        return start_watching(player, error);
    }
    steer(player, random);
    const ep_message *message = ep_client_poll(player->client, 0);
    for (; message->kind != EP_MESSAGE_NONE && message->kind != EP_MESSAGE_CLOSED && message->kind != EP_MESSAGE_ERROR;
         message = ep_client_poll(player->client, 0)) {
        player->packets += message->kind == EP_MESSAGE_BINARY_SNAPSHOT;
        player->by_udp += message->came_by_udp;
        player->bytes += message->size + (message->json != NULL ? strlen(message->json) : 0);
    }
    *error = message->error;
    return message->kind == EP_MESSAGE_NONE;
}

static bool play_all(bot *bots, size_t count, ep_random *random, ep_error *error)
{
    bool is_well = true;
    for (size_t i = 0; is_well && i < count; i++) {
        is_well = play(&bots[i], random, error);
    }
    return is_well;
}

/// A slice of the bots at a time, so that their inputs come evenly.
static bool play_for(bot *bots, size_t count, double seconds, ep_random *random, ep_error *error)
{
    bool is_well = true;
    int64_t due = ep_milliseconds();
    int64_t end = due + (int64_t)(1000 * seconds);
    for (size_t slice = 0; is_well && ep_milliseconds() < end; slice = (slice + 1) % SLICES) {
        size_t first = count * slice / SLICES;
        is_well = play_all(bots + first, count * (slice + 1) / SLICES - first, random, error);
        int64_t now = ep_milliseconds();
        due = due + ROUND_MS / SLICES > now ? due + ROUND_MS / SLICES : now;
        nanosleep(&(struct timespec){.tv_nsec = (due - now) * 1000000L}, NULL);
    }
    return is_well;
}

static void print_summary(const bot *bots, size_t count, double seconds)
{
    bot sum = {0};
    size_t in_view = 0;
    for (size_t i = 0; i < count; i++) {
        sum.packets += bots[i].packets;
        sum.by_udp += bots[i].by_udp;
        sum.bytes += bots[i].bytes;
        in_view += ep_replica_entities(ep_client_replica(bots[i].client), NULL, 0);
    }
    double each = (double)count * seconds;
    printf("%zu bots for %.1f s, each with %.1f entities in view: %.1f packets a second (%.1f by UDP), and %.1f kbit/s "
           "of payload\n",
           count, seconds, (double)in_view / (double)count, (double)sum.packets / each, (double)sum.by_udp / each,
           (double)sum.bytes * 8 / 1000 / each);
}

static bool run_bots(const ep_arguments *arguments, ep_client_options options, bot *bots, size_t count, double seconds,
                     ep_error *error)
{
    ep_signer signer;
    bool is_well = ep_signer_for(arguments, ep_save_path(arguments), false, &signer, error);
    for (size_t i = 0; is_well && i < count; i++) {
        is_well = join(&bots[i], i, options, signer, error);
    }
    free((char *)signer.secret);
    if (!is_well) {
        return false;
    }
    (void)fprintf(stderr, "all %zu have joined\n", count);
    return play_for(bots, count, seconds, &(ep_random){.seed = 1}, error);
}

static int bots(const ep_arguments *arguments)
{
    ep_error error;
    uint64_t count;
    double seconds;
    if (!ep_parse_id(arguments->operands[0], &count) || count > EP_MAX_CONNECTIONS) {
        return ep_usage_error(arguments, "COUNT must be a number from 1 to %d", EP_MAX_CONNECTIONS);
    }
    if (!ep_parse_duration(ep_given_or(arguments, "for", "10"), &seconds, &error) || seconds == 0) {
        return ep_usage_error(arguments, "--for must be a duration over 0, such as 90 or 5m");
    }
    ep_destination destination;
    if (!ep_find_destination(arguments, &destination, &error)) {
        return ep_option_error(arguments, &error);
    }
    ep_allow_connections();
    bot *all = ep_allocate(count * sizeof *all);
    bool is_well = run_bots(arguments, destination.options, all, count, seconds, &error);
    if (is_well) {
        print_summary(all, count, seconds);
    }
    for (size_t i = 0; i < count; i++) {
        ep_client_close(all[i].client);
    }
    free(all);
    return is_well ? 0 : ep_report(&error);
}

static const ep_option OPTIONS[] = {{.name = "for", .value = "DURATION", .help = "By default, 10 s."}, {0}};

const ep_subcommand ep_bots_subcommand = {
    .name = "bots",
    .synopsis = "COUNT [--for DURATION] [--server HOST:PORT] [--db FILE]",
    .summary = "Joins as the players bot-1 to bot-COUNT, steers them at random 20 times a second, and prints what they "
               "received of the nearest 1,024 entities, within 128 kbit/s.",
    .example = "100 --for 1m",
    .least_operands = 1,
    .most_operands = 1,
    .options = {OPTIONS, ep_connection_options, ep_save_options, ep_signing_options},
    .run = bots,
};
