#include "server/cli/light_bots.h"

#include "proto/client/link.h"
#include "proto/client/platform.h"
#include "proto/json/value.h"
#include "proto/wire/packet.h"
#include "server/cli/bot_steering.h"
#include "server/cli/connect.h"
#include "server/cli/secret.h"
#include "server/io/udp_socket.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /// So many share a UDP socket, and join together. Their snapshots fit its buffer.
    GROUP = 32,
    KNOCK_MS = 500,
    /// Rounds between readings of a bot's stream, all of which is thrown away.
    STREAM_ROUNDS = 8,
    /// Inputs that are repeated until the server has them.
    KEPT_INPUTS = 4,
    PATIENCE_SECONDS = 30
};

typedef struct light_bot {
    int stream; ///< 0 until it is open.
    ep_channel channel;
    uint64_t challenge;
    int64_t next_knock;
    ep_bot_mind mind;
    uint16_t newest, last_input, applied_input;
    uint32_t received, rounds;
    double seen_at;
    ep_input inputs[KEPT_INPUTS]; ///< By their numbers.
} light_bot;

typedef struct swarm {
    const ep_bots_order *order;
    light_bot *bots;
    int *sockets; ///< One for each group.
    ep_address server;
    socklen_t address_size;
    ep_address udp_server;
    double tick_hz;
    ep_random random;
    uint64_t packets, bytes;
    ep_addressed_datagram room[EP_DATAGRAMS_AT_ONCE];
} swarm;

static size_t groups_of(size_t count)
{
    return (count + GROUP - 1) / GROUP;
}

static bool fail_with_errno(const swarm *all, ep_error *error)
{
    return EP_FAIL(error, EP_IO_ERROR, "", "%s: %s", all->order->server,
                   errno != 0 ? strerror(errno) : "the server closed the connection");
}

static bool find_server(swarm *all, ep_error *error)
{
    ep_endpoint endpoint;
    struct addrinfo *found;
    if (!ep_parse_endpoint(all->order->server, &endpoint, error)) {
        return false;
    }
    int status = getaddrinfo(endpoint.host, endpoint.port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0) {
        return EP_FAIL(error, EP_IO_ERROR, "", "%s: %s", endpoint.host, gai_strerror(status));
    }
    // A server that listens on a name has taken its IPv4 address.
    const struct addrinfo *chosen = found;
    for (const struct addrinfo *other = found->ai_next; other != NULL; other = other->ai_next) {
        chosen = other->ai_family == AF_INET && chosen->ai_family != AF_INET ? other : chosen;
    }
    memcpy(&all->server, chosen->ai_addr, chosen->ai_addrlen);
    all->address_size = chosen->ai_addrlen;
    freeaddrinfo(found);
    return true;
}

static int open_socket(const swarm *all, int type)
{
    return socket(((const struct sockaddr *)&all->server)->sa_family, type | SOCK_CLOEXEC, 0);
}

static bool send_request(const swarm *all, const light_bot *bot, const char *method, const char *params,
                         ep_error *error)
{
    char line[2048];
    ep_format(line, sizeof line, "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"%s\", \"params\": %s}\n", method,
              params);
    return send(bot->stream, line, strlen(line), MSG_NOSIGNAL) == (ssize_t)strlen(line) || fail_with_errno(all, error);
}

/// It takes no more from the socket than the line. The caller deletes it.
static cJSON *read_line(const swarm *all, const light_bot *bot, ep_error *error)
{
    ep_bytes line = {0};
    for (const char *end = NULL; end == NULL;) {
        char piece[4096];
        errno = 0;
        ssize_t size = recv(bot->stream, piece, sizeof piece, MSG_PEEK);
        end = size > 0 ? memchr(piece, '\n', (size_t)size) : NULL;
        if (size <= 0 || (size = recv(bot->stream, piece, (size_t)(end != NULL ? end - piece + 1 : size), 0)) <= 0) {
            free(line.items);
            fail_with_errno(all, error);
            return NULL;
        }
        ep_put_bytes(&line, piece, (size_t)size);
    }
    cJSON *json = ep_json_parse((const char *)line.items, line.count, error);
    free(line.items);
    return json;
}

/// The whole of the next reply, if that has a result. The caller deletes it.
static cJSON *read_reply(const swarm *all, const light_bot *bot, ep_error *error)
{
    cJSON *reply = read_line(all, bot, error);
    for (; reply != NULL && ep_json_get(reply, "method") != NULL; reply = read_line(all, bot, error)) {
        cJSON_Delete(reply);
    }
    if (reply != NULL && ep_json_get(reply, "result") == NULL) {
        const char *message = ep_json_get_text(ep_json_get(reply, "error"), "message");
        ep_error_set(error, EP_IO_ERROR, "", "a bot was refused: %s",
                     message != NULL ? message : "no reason was given");
        cJSON_Delete(reply);
        return NULL;
    }
    return reply;
}

static bool say_hello(swarm *all, size_t number, ep_error *error)
{
    light_bot *bot = &all->bots[number];
    bot->stream = open_socket(all, SOCK_STREAM);
    if (bot->stream < 0 || connect(bot->stream, (const struct sockaddr *)&all->server, all->address_size) != 0) {
        return fail_with_errno(all, error);
    }
    setsockopt(bot->stream, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_SECONDS},
               sizeof(struct timeval));
    char account[32];
    char params[1024];
    ep_format(account, sizeof account, "bot-%zu", number + 1);
    char *token = ep_token_for(all->order->signer, EP_ROLE_PLAYER, account, EP_BRIEF_TOKEN);
    ep_format(params, sizeof params, "{\"protocol\": %d, \"token\": \"%s\"}", EP_PROTOCOL_VERSION, token);
    free(token);
    return send_request(all, bot, "hello", params, error);
}

/// It asks for the entity that the world gives it, or else the one that has its name.
static bool take_welcome(swarm *all, size_t number, ep_error *error)
{
    light_bot *bot = &all->bots[number];
    cJSON *reply = read_reply(all, bot, error);
    const cJSON *welcome = ep_json_get(reply, "result");
    uint16_t port = 0;
    bool is_well = reply != NULL && (ep_read_udp_offer(ep_json_get(welcome, "udp"), &bot->channel, &port) ||
                                     EP_FAIL(error, EP_IO_ERROR, "", "the server offers no UDP"));
    if (is_well) {
        const char *id = ep_json_get_text(welcome, "entity");
        char params[256];
        ep_format(params, sizeof params, "{\"entity\": \"%s\"}",
                  id != NULL ? id : ep_json_get_text(welcome, "account"));
        all->tick_hz = ep_json_get_number(welcome, "tick_hz");
        // Both kinds of address have their port in the same place.
        all->udp_server = all->server;
        ((struct sockaddr_in *)&all->udp_server)->sin_port = htons(port);
        is_well = send_request(all, bot, "entity.get", params, error);
    }
    cJSON_Delete(reply);
    return is_well;
}

static bool take_entity(swarm *all, size_t number, ep_error *error)
{
    light_bot *bot = &all->bots[number];
    cJSON *reply = read_reply(all, bot, error);
    const cJSON *record = ep_json_get(reply, "result");
    const char *id = ep_json_get_text(record, "id");
    bot->mind = (ep_bot_mind){.walks = ep_json_get(record, "character") != NULL, .fires = all->order->fires};
    bool has_entity = id != NULL && ep_parse_id(id, &bot->mind.entity);
    cJSON_Delete(reply);
    return has_entity;
}

static bool join_all(swarm *all, ep_error *error)
{
    static bool (*const STEPS[])(swarm *, size_t, ep_error *) = {say_hello, take_welcome, take_entity};
    size_t count = all->order->count;
    for (size_t group = 0; group < groups_of(count); group++) {
        all->sockets[group] = open_socket(all, SOCK_DGRAM);
        if (all->sockets[group] < 0) {
            return fail_with_errno(all, error);
        }
        ep_widen_udp_socket(all->sockets[group]);
        for (size_t step = 0; step < EP_COUNT(STEPS); step++) {
            for (size_t number = group * GROUP; number < (group + 1) * GROUP && number < count; number++) {
                if (!STEPS[step](all, number, error)) {
                    return false;
                }
            }
        }
    }
    return true;
}

static void note_packet(swarm *all, light_bot *bot, ep_reader payload)
{
    static const double PICTURE_DELAY = 0.1;
    all->packets++;
    ep_packet_head head = ep_packet_head_read(&payload);
    if (bot->received == 0 || ep_is_newer(head.number, bot->newest)) {
        uint16_t leap = (uint16_t)(head.number - bot->newest);
        bot->received = (leap < 32 ? bot->received << leap : 0) | 1;
        bot->newest = head.number;
        bot->applied_input = head.input;
        bot->seen_at = (double)head.tick / all->tick_hz - PICTURE_DELAY;
    }
}

static void take_datagram(swarm *all, light_bot *group, size_t count, const ep_datagram *datagram)
{
    uint64_t connection = ep_datagram_connection(datagram->bytes, datagram->size);
    light_bot *bot = group;
    while (bot < group + count && bot->channel.connection != connection) {
        bot++;
    }
    enum {
        HEAD_BYTES = 64
    };
    uint8_t head[HEAD_BYTES];
    size_t size = bot < group + count ? ep_datagram_peek(bot->channel.receive_key, datagram, head, sizeof head) : 0;
    if (size == 0) {
        return;
    }
    ep_reader in = {.next = head, .left = size};
    if (ep_get_uint(&in, 1) == EP_DATAGRAM_SNAPSHOT) {
        all->bytes += datagram->size - EP_SEAL_BYTES;
        note_packet(all, bot, in);
    } else {
        bot->challenge = ep_get_uint(&in, 8);
        bot->next_knock = 0;
    }
}

static void write_report(swarm *all, light_bot *bot, int64_t now, ep_datagram *sealed)
{
    ep_input *input = &bot->inputs[++bot->last_input % KEPT_INPUTS];
    *input = ep_bot_steer(&bot->mind, &all->random, now);
    input->seen_at = bot->seen_at;
    uint16_t waiting = (uint16_t)(bot->last_input - bot->applied_input);
    ep_client_report report;
    report.newest = bot->newest;
    report.received = bot->received;
    report.last_input = bot->last_input;
    report.input_count = waiting < KEPT_INPUTS ? waiting : KEPT_INPUTS;
    for (size_t i = 0; i < report.input_count; i++) {
        report.inputs[i] = bot->inputs[(uint16_t)(bot->last_input - (report.input_count - 1 - i)) % KEPT_INPUTS];
    }
    uint8_t room[EP_MAX_DATAGRAM_BYTES];
    ep_bytes payload = {.items = room, .capacity = sizeof room};
    ep_report_write(&payload, &report);
    ep_channel_seal_into(&bot->channel, &payload, sealed);
}

static bool drain_stream(swarm *all, const light_bot *bot, ep_error *error)
{
    errno = 0;
    // With this flag Linux throws a stream's bytes away without copying them.
    ssize_t size = recv(bot->stream, NULL, EP_MAX_BACKLOG_BYTES, MSG_DONTWAIT | MSG_TRUNC);
    all->bytes += size > 0 ? (uint64_t)size : 0;
    return size > 0 || errno == EAGAIN || fail_with_errno(all, error);
}

/// Its path has been proven by then, or its first snapshots would come on the stream, where it does not read them.
static bool start_watching(const swarm *all, const light_bot *bot, ep_error *error)
{
    char params[128];
    ep_format(params, sizeof params, EP_BOT_WATCH, bot->mind.entity);
    return send_request(all, bot, "watch", params, error);
}

static bool play_group(swarm *all, size_t index, ep_error *error)
{
    static_assert(2 * GROUP <= EP_DATAGRAMS_AT_ONCE, "each may send a knock and a report");
    light_bot *group = &all->bots[index * GROUP];
    size_t count = all->order->count - index * GROUP < GROUP ? all->order->count - index * GROUP : GROUP;
    for (size_t read = EP_DATAGRAMS_AT_ONCE; read == EP_DATAGRAMS_AT_ONCE;) {
        read = ep_read_datagrams(all->sockets[index], all->room);
        for (size_t i = 0; i < read; i++) {
            take_datagram(all, group, count, &all->room[i].datagram);
        }
    }
    int64_t now = ep_milliseconds();
    size_t written = 0;
    bool is_well = true;
    for (light_bot *bot = group; is_well && bot < group + count; bot++) {
        if (now >= bot->next_knock) {
            all->room[written++].datagram = ep_channel_seal_token(&bot->channel, EP_DATAGRAM_KNOCK, bot->challenge);
            bot->next_knock = now + KNOCK_MS;
        }
        bot->rounds += bot->challenge != 0;
        if (bot->rounds == 2) {
            is_well = start_watching(all, bot, error);
        } else if (bot->rounds > 2) {
            write_report(all, bot, now, &all->room[written++].datagram);
            is_well = (bot->rounds + (size_t)(bot - group)) % STREAM_ROUNDS != 0 || drain_stream(all, bot, error);
        }
    }
    ep_send_datagrams_to(all->sockets[index], &all->udp_server, all->room, written);
    return is_well;
}

static bool play_groups(void *context, size_t first, size_t end, ep_error *error)
{
    bool is_well = true;
    for (size_t index = first; is_well && index < end; index++) {
        is_well = play_group(context, index, error);
    }
    return is_well;
}

static void disband(swarm *all)
{
    for (size_t i = 0; i < all->order->count; i++) {
        if (all->bots[i].stream > 0) {
            close(all->bots[i].stream);
        }
        if (i % GROUP == 0 && all->sockets[i / GROUP] > 0) {
            close(all->sockets[i / GROUP]);
        }
    }
    free(all->bots);
    free(all->sockets);
    free(all);
}

bool ep_run_light_bots(const ep_bots_order *order, ep_error *error)
{
    swarm *all = EP_NEW(swarm);
    all->order = order;
    all->random.seed = 1;
    all->bots = ep_allocate(order->count * sizeof *all->bots);
    all->sockets = ep_allocate(groups_of(order->count) * sizeof *all->sockets);
    bool is_well = find_server(all, error) && join_all(all, error);
    if (is_well) {
        (void)fprintf(stderr, "all %zu have joined\n", order->count);
        is_well = ep_play_bots(groups_of(order->count), order->seconds, play_groups, all, error);
    }
    if (is_well) {
        double each = (double)order->count * order->seconds;
        printf("%zu light bots for %.1f s: %.1f packets a second by UDP, and %.1f kbit/s of payload\n", order->count,
               order->seconds, (double)all->packets / each, (double)all->bytes * 8 / 1000 / each);
    }
    disband(all);
    return is_well;
}
