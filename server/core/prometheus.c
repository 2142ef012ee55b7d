// The server's metrics, in Prometheus's text format.
#include "server/core/state.h"
#include "server/session/membership.h"
#include "sim/base/text.h"
#include "sim/query/net_state.h"

#include <math.h>
#include <string.h>

static void put_family(ep_bytes *out, const char *name, const char *type, const char *help)
{
    char lines[256];
    ep_format(lines, sizeof lines, "# HELP epicycle_%s %s\n# TYPE epicycle_%s %s\n", name, help, name, type);
    ep_put_bytes(out, lines, strlen(lines));
}

/// `labels` may be empty, or end in a comma.
static void put_sample(ep_bytes *out, const char *name, const char *suffix, const char *labels, double value)
{
    char line[320];
    int length = (int)strlen(labels);
    length -= length > 0 && labels[length - 1] == ',';
    ep_format(line, sizeof line, "epicycle_%s%s%s%.*s%s %.15g\n", name, suffix, length > 0 ? "{" : "", length, labels,
              length > 0 ? "}" : "", value);
    ep_put_bytes(out, line, strlen(line));
}

static void put_single(ep_bytes *out, const char *name, const char *help, double value)
{
    put_family(out, name, strstr(name, "_total") != NULL ? "counter" : "gauge", help);
    put_sample(out, name, "", "", value);
}

static void put_labelled(ep_bytes *out, const char *name, const char *key, const char *label, double value)
{
    char labels[192];
    ep_format(labels, sizeof labels, "%s=\"%s\"", key, label);
    put_sample(out, name, "", labels, value);
}

static void put_histogram(ep_bytes *out, const char *name, const char *labels, const ep_histogram *histogram)
{
    uint64_t count = 0;
    for (size_t i = 0; i < EP_BUCKETS; i++) {
        char bucket[96];
        ep_format(bucket, sizeof bucket, isinf(ep_bucket_bounds[i]) ? "%sle=\"+Inf\"" : "%sle=\"%g\"", labels,
                  ep_bucket_bounds[i]);
        count += histogram->counts[i];
        put_sample(out, name, "_bucket", bucket, (double)count);
    }
    put_sample(out, name, "_sum", labels, histogram->sum);
    put_sample(out, name, "_count", labels, (double)count);
}

static void put_clock(ep_bytes *out, const ep_context *context)
{
    static const char *const PHASES[EP_PHASE_COUNT] = {"phase=\"simulate\",", "phase=\"replicate\",",
                                                       "phase=\"requests\",", "phase=\"save\","};
    put_family(out, "tick_seconds", "histogram",
               "The loop's processor time from one advance of the clock to the next.");
    put_histogram(out, "tick_seconds", "", &context->metrics.ticks);
    put_family(out, "phase_seconds", "histogram", "Each stretch of the loop's work, by what it was for.");
    for (int phase = 0; phase < EP_PHASE_COUNT; phase++) {
        put_histogram(out, "phase_seconds", PHASES[phase], &context->metrics.phases[phase]);
    }
    put_single(out, "world_time_seconds", "The world's time.", ep_world_time(context->world));
    put_single(out, "time_ended", "1 once the world has come to the end of its time.", context->has_time_ended);
    put_single(out, "clock_lag_seconds", "How far the world is behind its clock.", ep_clock_lag(context));
    put_single(out, "warp_requested_ratio", "The rate that the clock is set to.", context->warp);
    put_single(out, "warp_achieved_ratio", "The rate that it has just run at.", ep_warp_achieved(context));
}

static void put_population(ep_bytes *out, const ep_context *context)
{
    size_t entities[EP_MOTION_COUNT];
    size_t clients[EP_ROLE_COUNT] = {0};
    ep_world_census(context->world, entities);
    put_family(out, "entities", "gauge", "Entities, by motion.");
    for (ep_motion motion = 0; motion < EP_MOTION_COUNT; motion++) {
        put_labelled(out, "entities", "motion", ep_motion_name(motion), (double)entities[motion]);
    }
    EP_EACH (session, &context->sessions) {
        if (*session != NULL && (*session)->account != NULL) {
            clients[(*session)->claims.role]++;
        }
    }
    put_family(out, "clients", "gauge", "Connections that have said hello, by role.");
    for (int role = 0; role < EP_ROLE_COUNT; role++) {
        put_labelled(out, "clients", "role", ep_role_names[role], (double)clients[role]);
    }
}

static void put_traffic(ep_bytes *out, const ep_metrics *metrics)
{
    put_family(out, "received_bytes_total", "counter", "Bytes from clients.");
    put_labelled(out, "received_bytes_total", "transport", "stream", (double)metrics->stream_in);
    put_labelled(out, "received_bytes_total", "transport", "udp", (double)metrics->datagrams_in);
    put_family(out, "sent_bytes_total", "counter", "Bytes to clients.");
    put_labelled(out, "sent_bytes_total", "transport", "stream", (double)metrics->stream_out);
    put_labelled(out, "sent_bytes_total", "transport", "udp", (double)metrics->datagrams_out);
    put_single(out, "packets_sent_total", "Packets of binary snapshots.", (double)metrics->packets_sent);
    put_single(out, "packets_lost_total", "Those that no report acknowledged.", (double)metrics->packets_lost);
}

static void put_shares(ep_bytes *out, const ep_context *context)
{
    size_t in_debt = 0;
    EP_LIST_EACH (link, &context->shares.all) {
        const ep_share *share = EP_CONTAINER(link, ep_share, link);
        in_debt += ep_bucket_level(&share->work, EP_WORK_SHARE, context->now) > 0.9 * EP_IN_DEBT;
    }
    put_single(out, "charged_seconds_total", "Work that requests and JSON snapshots were charged.",
               context->metrics.turn_seconds);
    put_single(out, "shares_exhausted", "Accounts and addresses that are using all of their share of work.",
               (double)in_debt);
    put_single(out, "backlog_bytes", "What waits for clients, or for its turn.", (double)context->backlog);
    put_single(out, "connections_dropped_total", "To keep within the bounds on connections and memory.",
               (double)context->metrics.dropped);
}

/// A handler's label has no character that needs escaping.
static void put_script(ep_bytes *out, const ep_scripting *scripting)
{
    static const char *const FAMILIES[][2] = {
        {"script_calls_total", "Calls of each of the script's handlers."},
        {"script_failures_total", "Those that failed."},
        {"script_seconds_total", "The time that they took."},
    };
    size_t count = 0;
    const ep_handler_metrics *handlers = scripting != NULL ? ep_scripting_metrics(scripting, &count) : NULL;
    for (size_t family = 0; family < EP_COUNT(FAMILIES) && count > 0; family++) {
        put_family(out, FAMILIES[family][0], "counter", FAMILIES[family][1]);
        for (size_t i = 0; i < count; i++) {
            double values[] = {(double)handlers[i].calls, (double)handlers[i].failures, handlers[i].seconds};
            put_labelled(out, FAMILIES[family][0], "handler", handlers[i].label, values[family]);
        }
    }
}

static void put_node(ep_bytes *out, const ep_context *context)
{
    const ep_node *node = context->node;
    put_single(out, "cluster_departures_total", "Entities handed to other nodes, each with all that it holds.",
               (double)node->departures);
    put_single(out, "cluster_arrivals_total", "Those taken from other nodes.", (double)node->arrivals);
    put_single(out, "cluster_outbox_letters", "Letters that have not been acknowledged.",
               (double)ep_letters_waiting(context));
    put_single(out, "cluster_directory_up", "1 while the directory answers.", node->outage.reason == EP_OK);
    put_family(out, "cluster_exchange_seconds", "histogram",
               "Each exchange with the directory, which is one transaction.");
    put_histogram(out, "cluster_exchange_seconds", "", &node->exchange_seconds);
}

char *ep_core_metrics(const ep_core *core)
{
    const ep_context *context = &core->context;
    ep_bytes out = {0};
    put_clock(&out, context);
    put_population(&out, context);
    put_traffic(&out, &context->metrics);
    put_shares(&out, context);
    put_script(&out, context->scripting);
    if (context->node != NULL) {
        put_node(&out, context);
    }
    put_family(&out, "commit_seconds", "histogram", "How long the store took over each commit.");
    put_histogram(&out, "commit_seconds", "", &context->metrics.commits);
    put_single(&out, "save_bytes", "The size of the save.", (double)context->metrics.save_bytes);
    put_single(&out, "save_failing", "1 while the world cannot be saved.", ep_save_fault(context) != NULL);
    ep_put_bytes(&out, "", 1);
    return (char *)out.items;
}
