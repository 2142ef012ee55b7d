// epicycle bots: play many real clients against a running server.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "epicycle/client.h"
#include "proto/client/platform.h"
#include "proto/json/value.h"
#include "server/cli/connect.h"
#include "server/cli/options.h"
#include "server/cli/quantities.h"
#include "server/cli/secret.h"
#include "server/core/token.h"
#include "server/io/ports.h"
#include "sim/base/error.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"

/// Milliseconds between one bot's changes of mind, and between rounds of polling.
enum {
    WHIM_MS = 500,
    ROUND_MS = 10
};

typedef struct bot {
    ep_client *client;
    ep_id entity;
    bool walks;
    int64_t next_whim;
    uint64_t packets, by_udp, bytes;
} bot;

static bool take_entity(bot *player, ep_error *error)
{
    cJSON *welcome = ep_json_parse(ep_client_welcome(player->client), strlen(ep_client_welcome(player->client)), error);
    const char *id = ep_json_get_text(welcome, "entity");
    bool has_entity = id != NULL && ep_parse_id(id, &player->entity);
    cJSON_Delete(welcome);
    if (!has_entity) {
        return EP_INVALID(error, "", "a bot was given no entity: the world needs a \"players.spawn\" with room for it");
    }
    char params[96];
    ep_format(params, sizeof params, "{\"entity\": \"%" PRIu64 "\"}", player->entity);
    const char *record = ep_client_call(player->client, "entity.get", params, error);
    cJSON *json = record != NULL ? ep_json_parse(record, strlen(record), error) : NULL;
    player->walks = ep_json_get(json, "character") != NULL;
    cJSON_Delete(json);
    ep_format(params, sizeof params, "{\"entity\": \"%" PRIu64 "\", \"encoding\": \"binary\"}", player->entity);
    return record != NULL && ep_client_call(player->client, "watch", params, error) != NULL;
}

static bool join(bot *player, size_t number, ep_client_options options, ep_signer signer, ep_error *error)
{
    char account[32];
    ep_format(account, sizeof account, "bot-%zu", number + 1);
    char *token = ep_token_for(signer, EP_ROLE_PLAYER, account, EP_BRIEF_TOKEN);
    options.token = token;
    player->client = ep_client_connect(&options, error);
    free(token);
    return player->client != NULL && take_entity(player, error);
}

static bool play(bot *player, ep_random *random, ep_error *error)
{
    if (ep_milliseconds() >= player->next_whim) {
        double whim = ep_random_between(random, -1, 1);
        ep_input input = {player->entity,    player->walks, {0, 0, player->walks ? -1 : whim / 10},
                          {0, whim / 10, 0}, .turns = true, .yaw_deg = 180 * whim};
        ep_replica_input(ep_client_replica(player->client), &input);
        player->next_whim = ep_milliseconds() + WHIM_MS;
    }
    const ep_message *message = ep_client_poll(player->client, 0);
    for (; message->kind != EP_MESSAGE_NONE && message->kind != EP_MESSAGE_CLOSED;
         message = ep_client_poll(player->client, 0)) {
        player->packets += message->kind == EP_MESSAGE_BINARY_SNAPSHOT;
        player->by_udp += message->came_by_udp;
        player->bytes += message->size + (message->json != NULL ? strlen(message->json) : 0);
    }
    *error = message->error;
    return message->kind != EP_MESSAGE_CLOSED;
}

static bool play_all(bot *bots, size_t count, ep_random *random, ep_error *error)
{
    bool is_well = true;
    for (size_t i = 0; is_well && i < count; i++) {
        is_well = play(&bots[i], random, error);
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
    ep_random random = {.seed = 1};
    ep_signer signer;
    bool is_well = ep_signer_for(arguments, ep_save_path(arguments), false, &signer, error);
    for (size_t i = 0; is_well && i < count; i++) {
        // Those that are in keep polling, or the server would drop them.
        is_well = join(&bots[i], i, options, signer, error) && (i % 16 != 15 || play_all(bots, i, &random, error));
    }
    free((char *)signer.secret);
    for (size_t i = 0; i < count; i++) {
        bots[i].packets = bots[i].by_udp = bots[i].bytes = 0;
    }
    for (int64_t end = ep_milliseconds() + (int64_t)(1000 * seconds); is_well && ep_milliseconds() < end;) {
        is_well = play_all(bots, count, &random, error);
        nanosleep(&(struct timespec){.tv_nsec = ROUND_MS * 1000000L}, NULL);
    }
    return is_well;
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
    char address[300];
    ep_client_options options;
    if (!ep_connection_for(arguments, address, &options, &error)) {
        return ep_option_error(arguments, &error);
    }
    ep_allow_connections();
    bot *all = ep_allocate(count * sizeof *all);
    bool is_well = run_bots(arguments, options, all, count, seconds, &error);
    if (is_well) {
        print_summary(all, count, seconds);
    }
    for (size_t i = 0; i < count; i++) {
        ep_client_close(all[i].client);
    }
    free(all);
    return is_well ? 0 : ep_report(&error);
}

static const ep_option OPTIONS[] = {{"for", "DURATION", "By default, 10 s."}, {0}};

const ep_subcommand ep_bots_subcommand = {
    .name = "bots",
    .synopsis = "COUNT [--for DURATION] [--server HOST:PORT] [--db FILE]",
    .summary = "Joins as the players bot-1 to bot-COUNT, walks or flies them at random, and prints what they received.",
    .example = "100 --for 1m",
    .least_operands = 1,
    .most_operands = 1,
    .options = {OPTIONS, ep_connection_options, ep_save_options, ep_signing_options},
    .run = bots,
};
