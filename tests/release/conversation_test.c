// What the released client said to the released server, said again to this one.
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/release/lines.h"
#include "tests/release/wire.h"

TestSuite(release_conversation, .init = enter_release);

enum {
    MOST_SPEAKERS = 16
};

typedef struct speaker {
    const char *name;
    line_stream stream;
    cJSON *unclaimed; ///< Messages that came while another was awaited.
    wire_replica *replica;
} speaker;

static speaker *speaker_named(speaker all[MOST_SPEAKERS], const char *name, const server *host)
{
    for (speaker *one = all; one < all + MOST_SPEAKERS; one++) {
        if (one->name == NULL) {
            *one = (speaker){.name = name, .stream = open_lines(host), .unclaimed = keep_json(cJSON_CreateArray())};
            one->replica = keep(calloc(1, sizeof *one->replica), free);
            one->replica->tick_hz = RECORDED_TICK_HZ;
        }
        if (strcmp(one->name, name) == 0) {
            return one;
        }
    }
    fail_at(PLACE, "there are too many speakers");
}

/// Messages about one subject must keep their order. Others may come in any, and a later version may add some. All
/// replies have the same subject.
static const char *subject_of(const cJSON *message)
{
    const char *id = text_or_none(message, "params.id");
    return text("%s %s%s%s", text_or_none(message, "method"), text_or_none(message, "params.event"),
                text_or_none(message, "params.watch"), id[0] != '\0' ? id : text_or_none(message, "params.name"));
}

/// What is aboard a hull comes only once the hull's packet has been reported.
static void report_packet(speaker *one, const cJSON *message)
{
    wire_bytes packet = wire_from_base64(text_at(message, "params.data"));
    EXPECT(wire_take_packet(one->replica, &packet));
    wire_bytes report = wire_report(one->replica);
    send_line(one->stream.socket, wire_report_line(&report));
}

static const cJSON *claim(speaker *one, const char *subject)
{
    for (cJSON *message = one->unclaimed->child; message != NULL; message = message->next) {
        if (strcmp(subject_of(message), subject) == 0) {
            return keep_json(cJSON_DetachItemViaPointer(one->unclaimed, message));
        }
    }
    for (time_t deadline = time(NULL) + PATIENCE; time(NULL) < deadline;) {
        const cJSON *message = receive_line(&one->stream);
        if (strcmp(subject_of(message), subject) == 0) {
            return message;
        }
        if (strcmp(text_or_none(message, "method"), "binary_snapshot") == 0) {
            report_packet(one, message);
        } else {
            cJSON_AddItemToArray(one->unclaimed, cJSON_Duplicate(message, true));
        }
    }
    fail_at(PLACE, "no %s came", subject);
}

Test(release_conversation, every_reply_and_notification_still_says_all_that_it_said)
{
    const server *host = serve_recorded_world();
    speaker speakers[MOST_SPEAKERS] = {0};
    char *rest = read_file(RECORDINGS "/conversation.txt");
    const char *request = "";
    speaker *restarted = NULL;
    note line;
    int number = 1;
    for (; take_note(&rest, &line); number++) {
        speaker *one = speaker_named(speakers, line.speaker, host);
        if (has_arrow(line, ">")) {
            request = line.content;
            send_line(one->stream.socket, request);
        } else if (strstr(line.content, "replica.reset") != NULL) {
            // The release restarted a replica after any patch. Now only a later patch of the recording needs to.
            restarted = one;
        } else {
            const cJSON *then = parsed(line.content);
            in_case("conversation.txt:%d, after %.200s", number, request);
            expect_still_there(line.speaker, then, claim(one, subject_of(then)));
        }
    }
    EXPECT(number > 200);
    REQUIRE(restarted != NULL, "the recording restarts no replica");
    claim(restarted, "replica.reset ");
}
