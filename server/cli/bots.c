// epicycle bots: play many real clients against a running server.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "epicycle/client.h"
#include "proto/client/platform.h"
#include "proto/client/replica_internal.h"
#include "proto/json/value.h"
#include "server/accounts/token.h"
#include "server/cli/bot_steering.h"
#include "server/cli/connect.h"
#include "server/cli/light_bots.h"
#include "server/cli/options.h"
#include "server/cli/quantities.h"
#include "server/cli/secret.h"
#include "server/io/ports.h"
#include "sim/base/error.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"

typedef struct bot {
    ep_client *client;
    ep_bot_mind mind;
    bool is_watching;
    uint64_t packets, by_udp, bytes;
} bot;

typedef struct team {
    bot *bots;
    ep_random random;
} team;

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
        ep_json_get_text(json, "id") != NULL && ep_parse_id(ep_json_get_text(json, "id"), &player->mind.entity);
    player->mind.walks = ep_json_get(json, "character") != NULL;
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

/// It waits for no answer, so that a busy server holds up no other bot.
static bool start_watching(bot *player, ep_error *error)
{
    char params[128];
    ep_format(params, sizeof params, EP_BOT_WATCH, player->mind.entity);
    player->is_watching = true;
    ep_client_replica(player->client)->is_unseen = true;
    return ep_client_send(player->client, "watch", params, error) != 0;
}

static bool play(bot *player, ep_random *random, ep_error *error)
{
    if (!player->is_watching) {
        return start_watching(player, error);
    }
    ep_input input = ep_bot_steer(&player->mind, random, ep_milliseconds());
    ep_replica_input(ep_client_replica(player->client), &input);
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

static bool play_slice(void *context, size_t first, size_t end, ep_error *error)
{
    team *all = context;
    bool is_well = true;
    for (size_t i = first; is_well && i < end; i++) {
        is_well = play(&all->bots[i], &all->random, error);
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

static bool run_bots(const ep_bots_order *order, ep_client_options options, ep_error *error)
{
    team all = {.bots = ep_allocate(order->count * sizeof *all.bots), .random.seed = 1};
    bool is_well = true;
    for (size_t i = 0; is_well && i < order->count; i++) {
        all.bots[i].mind.fires = order->fires;
        is_well = join(&all.bots[i], i, options, order->signer, error);
    }
    if (is_well) {
        (void)fprintf(stderr, "all %zu have joined\n", order->count);
        is_well = ep_play_bots(order->count, order->seconds, play_slice, &all, error);
    }
    if (is_well) {
        print_summary(all.bots, order->count, order->seconds);
    }
    for (size_t i = 0; i < order->count; i++) {
        ep_client_close(all.bots[i].client);
    }
    free(all.bots);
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
    ep_destination destination;
    if (!ep_find_destination(arguments, &destination, &error)) {
        return ep_option_error(arguments, &error);
    }
    bool is_light = ep_given(arguments, "light") != NULL;
    if (is_light && destination.options.tls) {
        return ep_usage_error(arguments, "--light does not go with TLS");
    }
    ep_allow_connections();
    ep_bots_order order = {.server = destination.options.server,
                           .count = count,
                           .seconds = seconds,
                           .fires = ep_given(arguments, "fire") != NULL};
    bool is_well = ep_signer_for(arguments, ep_save_path(arguments), false, &order.signer, &error) &&
                   (is_light ? ep_run_light_bots(&order, &error) : run_bots(&order, destination.options, &error));
    free((char *)order.signer.secret);
    return is_well ? 0 : ep_report(&error);
}

static const ep_option OPTIONS[] = {
    {.name = "for", .value = "DURATION", .help = "By default, 10 s."},
    {.name = "light", .help = "Acknowledge snapshots without decoding them, so that one core can play 4,000."},
    {.name = "fire", .help = "Fire each bot's first weapon once a second."},
    {0},
};

const ep_subcommand ep_bots_subcommand = {
    .name = "bots",
    .synopsis = "COUNT [--for DURATION] [--light] [--fire] [--server HOST:PORT] [--db FILE]",
    .summary = "Joins as the players bot-1 to bot-COUNT, steers them at random 20 times a second, and prints what they "
               "received of the nearest 1,024 entities, within 128 kbit/s.",
    .example = "100 --for 1m",
    .least_operands = 1,
    .most_operands = 1,
    .options = {OPTIONS, ep_connection_options, ep_save_options, ep_signing_options},
    .run = bots,
};
