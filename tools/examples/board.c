// Joins range.json as a game would, walks aboard the shuttle and fires: board HOST:PORT TOKEN [CERTIFICATE]
#include <epicycle/client.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct game {
    ep_client *client;
    ep_id me;
    bool by_udp, is_aboard, has_seen_shot, has_hit;
} game;

static void start_walking(game *state, const char *welcome)
{
    // A game would use its own JSON parser.
    static const char KEY[] = "\"entity\":\"";
    const char *entity = strstr(welcome, KEY);
    state->me = entity != NULL ? strtoull(entity + strlen(KEY), NULL, 10) : 0;
    char watch[96];
    (void)snprintf(watch, sizeof watch, "{\"entity\": \"%llu\", \"encoding\": \"binary\", \"predict\": true}",
                   (unsigned long long)state->me);
    ep_error error;
    ep_client_send(state->client, "watch", watch, &error);
    ep_replica_input(ep_client_replica(state->client),
                     &(ep_input){.entity = state->me, .walks = true, .move = {0, 0, -1}, .run = true});
    puts("joined");
}

/// False if it cannot go on.
static bool take_messages(game *state)
{
    for (int wait_ms = 15;; wait_ms = 0) {
        const ep_message *message = ep_client_poll(state->client, wait_ms);
        if (message->kind == EP_MESSAGE_NONE) {
            return true;
        }
        if (message->kind == EP_MESSAGE_CLOSED || message->kind == EP_MESSAGE_ERROR) {
            (void)fprintf(stderr, "%s\n", message->error.message);
            return false;
        }
        if (message->kind == EP_MESSAGE_CONNECTED && !state->is_aboard) {
            start_walking(state, message->json);
        } else if (message->kind == EP_MESSAGE_BINARY_SNAPSHOT) {
            state->by_udp = message->came_by_udp;
        } else if (message->kind == EP_MESSAGE_EVENT) {
            state->has_hit |= strstr(message->json, "\"event\":\"hit\"") != NULL;
        }
    }
}

static void play_frame(game *state)
{
    ep_replica *replica = ep_client_replica(state->client);
    ep_sighting seen;
    ep_sighting predicted;
    if (!state->is_aboard && ep_replica_predict(replica, state->me, &predicted) &&
        ep_replica_get(replica, state->me, NULL, &seen) && seen.frame[0] == 'i') {
        state->is_aboard = true;
        printf("aboard %s, predicted in %s, by %s\n", seen.frame, predicted.frame,
               state->by_udp ? "UDP" : "the stream");
        ep_replica_input(replica, &(ep_input){.entity = state->me, .walks = true, .triggers = 1});
    }
    ep_shot_sighting shot;
    if (state->has_hit && ep_replica_shots(replica, &shot, 1) > 0) {
        state->has_seen_shot = true;
        printf("hit with the %s\n", shot.weapon);
    }
}

int main(int count, char **words)
{
    if (count < 3) {
        (void)fputs("usage: board HOST:PORT TOKEN [CERTIFICATE]\n", stderr);
        return 2;
    }
    ep_error error;
    ep_client_options options = {
        .server = words[1], .token = words[2], .udp = true, .tls = count > 3, .tls_trust = words[3], .reconnect = true};
    game state = {.client = ep_client_open(&options, &error)};
    if (state.client == NULL) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    while (!state.has_seen_shot && take_messages(&state)) {
        play_frame(&state);
    }
    ep_client_close(state.client);
    return !state.has_seen_shot;
}
