// Follows the demo's station: cc client.c $(pkg-config --cflags --libs epicycle-client) && ./a.out HOST:PORT TOKEN
#include <epicycle/client.h>
#include <stdio.h>

enum {
    STATION = 1,
    SIGHTINGS = 5
};

int main(int argc, char **argv)
{
    ep_error error = {.message = "give HOST:PORT and a spectator's or an admin's token"};
    ep_client *client =
        argc == 3 ? ep_client_connect(&(ep_client_options){.server = argv[1], .token = argv[2], .udp = true}, &error)
                  : NULL;
    bool is_well = client != NULL &&
                   ep_client_call(client, "watch", "{\"entity\": \"station\", \"encoding\": \"binary\"}", &error);
    for (int seen = 0; is_well && seen < SIGHTINGS;) {
        const ep_message *message = ep_client_poll(client, 100);
        ep_sighting station;
        if (message->kind == EP_MESSAGE_CLOSED) {
            error = message->error;
            is_well = false;
        } else if (ep_replica_get(ep_client_replica(client), STATION, NULL, &station)) {
            ep_vec3 at = station.pose.position;
            printf("%.2f s: %.0f, %.0f, %.0f in %s\n", ep_replica_time(ep_client_replica(client)), at.x, at.y, at.z,
                   station.frame);
            seen++;
        }
    }
    if (!is_well) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    ep_client_close(client);
    return is_well ? 0 : 1;
}
