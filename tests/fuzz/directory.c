// The answers that a node gets from its cluster's directory, through the whole core. Each piece is one.
#include <string.h>

#include "sim/base/text.h"
#include "tests/fuzz/bench.h"
#include "tests/fuzz/node.h"

enum {
    MOST_PIECES = 4,
    /// Of letters that are worth a seed. The longer ones are left to their own target.
    MOST_LETTER_BYTES = 2000,
};

static bool run(ep_reader input)
{
    bench test;
    ep_reader piece;
    open_node_bench(&test, open_node("luna"));
    test.may_be_absurd = true;
    for (int i = 0; i < MOST_PIECES && test.awaits_directory && next_piece(&input, &piece); i++) {
        test.awaits_directory = false;
        deliver_to_bench(&test, (ep_io_event){EP_EXCHANGED, .bytes = piece.next, .size = piece.left});
        call_on_bench(&test, "cluster.get", "");
        call_on_bench(&test, "cluster.move", "'region':'Luna','to':'terra'");
        call_on_bench(&test, "cluster.drain", "'node':'luna'");
        // Soon after a failure, the node tries again.
        pass_bench_time(&test, test.refusals > 0 ? 0.25 : 0.01);
    }
    free(ep_core_metrics(test.core));
    bool is_accepted = test.results > 0 && test.refusals == 0;
    close_bench(&test);
    return is_accepted;
}

typedef struct sower {
    seed_taker *take;
    void *context;
} sower;

static void sow_answers(void *context, const char *letter)
{
    static const char FIRST[] =
        "{'clock':{'tick':16,'rate':1,'until':null},'roster':{'version':1,'nodes':["
        "{'name':'terra','server':'127.0.0.1:1','block':1,'up':true,'entities':9},"
        "{'name':'luna','server':'127.0.0.1:2','block':2,'up':true,'entities':0}],'regions':["
        "{'name':'universe','node':'terra','id':'universe'},{'name':'Luna','node':'luna','id':'" LUNA_REGION "'}],"
        "'transit':[]},'letters':[{'node':'terra','seq':1,'body':'";
    static const char REST[] =
        "'}]}\n--\n{'clock':{'tick':17,'rate':2,'until':99},'outboxes':[{'node':'*','acknowledged':0}],'roster':{"
        "'version':2,'nodes':[{'name':'terra','up':true},{'name':'luna','up':false}],'regions':["
        "{'name':'Luna','node':'terra','id':'" LUNA_REGION "'}]}}";
    const sower *job = context;
    if (strlen(letter) <= MOST_LETTER_BYTES) {
        ep_bytes seed = {0};
        put_json(&seed, FIRST);
        put_json(&seed, letter);
        put_json(&seed, REST);
        job->take(job->context, seed.items, seed.count);
        free(seed.items);
    }
}

static void sow(seed_taker *take, void *context)
{
    write_letters(sow_answers, &(sower){take, context});
}

const fuzz_target directory_target = {"directory", run, sow};
