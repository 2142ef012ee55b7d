#include "server/io/workers.h"

#include "sim/base/error.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef struct worker {
    ep_workers *all;
    size_t index;
    uv_thread_t thread;
    int bell; ///< An eventfd, which is rung when there may be work.
    bool is_at_batch;
    // For the first, which receives.
    ep_read_pacer pacer;
    double read_at;
} worker;

/// A loop that the world's thread shares out.
typedef struct shared_loop {
    void (*task)(void *data, size_t index, size_t lane);
    void *data;
    size_t count;
    atomic_size_t next;
} shared_loop;

/// A worker *joins* a batch or a loop while that is open. Whoever finds nothing left of it closes it, and it is done
/// once all who joined have left. So nothing waits for a worker that was slow to wake.
struct ep_workers {
    ep_workers_settings settings;
    uv_mutex_t lock;
    uv_cond_t loop_is_left;
    ep_snapshot_batch *batch;
    bool is_batch_open, is_batch_done;
    size_t at_batch;
    shared_loop *loop; ///< NULL unless one is open.
    size_t at_loop;
    bool is_stopping;
    size_t started;
    worker items[];
};

static double seconds_now(void)
{
    return (double)uv_hrtime() * 1e-9;
}

static void ring(const ep_workers *all, size_t count)
{
    for (size_t i = 0; i < count && i < all->started; i++) {
        eventfd_write(all->items[i].bell, 1);
    }
}

static void run_loop(shared_loop *loop, size_t lane)
{
    for (size_t index; (index = atomic_fetch_add_explicit(&loop->next, 1, memory_order_relaxed)) < loop->count;) {
        loop->task(loop->data, index, lane);
    }
}

static void help_with(worker *own, shared_loop *loop)
{
    ep_workers *all = own->all;
    run_loop(loop, own->index + 1);
    uv_mutex_lock(&all->lock);
    all->loop = NULL;
    if (--all->at_loop == 0) {
        uv_cond_signal(&all->loop_is_left);
    }
    uv_mutex_unlock(&all->lock);
}

static void send_outbox(int socket, ep_snapshot_worker *room)
{
    ep_datagram_ref datagrams[EP_DATAGRAMS_AT_ONCE];
    size_t count = 0;
    EP_EACH (next, &room->outbox) {
        datagrams[count++] =
            (ep_datagram_ref){.address = &next->address, .bytes = next->datagram.bytes, .size = next->datagram.size};
        if (count == EP_DATAGRAMS_AT_ONCE) {
            ep_send_datagrams(socket, datagrams, count);
            count = 0;
        }
    }
    ep_send_datagrams(socket, datagrams, count);
    room->outbox.count = 0;
}

static void work_at_batch(worker *own)
{
    ep_workers *all = own->all;
    ep_snapshot_worker *room = &all->batch->workers[own->index];
    if (ep_snapshot_batch_work(all->batch, room) > 0) {
        send_outbox(all->settings.receiver->socket, room);
        return;
    }
    own->is_at_batch = false;
    uv_mutex_lock(&all->lock);
    all->is_batch_open = false;
    all->at_batch--;
    bool is_done = all->at_batch == 0;
    all->is_batch_done = is_done;
    uv_mutex_unlock(&all->lock);
    if (is_done) {
        all->settings.notify(all->settings.context);
    }
}

static void receive_if_due(worker *own)
{
    const ep_workers_settings *settings = &own->all->settings;
    double now = seconds_now();
    if (now < own->read_at) {
        return;
    }
    size_t count = ep_receiver_read(settings->receiver);
    own->read_at = now + 1e-3 * ep_pause_after_reading(&own->pacer, now, count);
    if (count > 0) {
        settings->notify(settings->context);
    }
}

static void wait_for_work(const worker *own)
{
    struct pollfd sources[] = {{.fd = own->bell, .events = POLLIN},
                               {.fd = own->all->settings.receiver->socket, .events = POLLIN}};
    double pause = own->read_at - seconds_now();
    bool listens = own->index == 0 && pause <= 0;
    poll(sources, listens ? 2 : 1, pause > 0 ? (int)ceil(1000 * pause) : -1);
    if (sources[0].revents != 0) {
        eventfd_read(own->bell, &(eventfd_t){0});
    }
}

static void work(void *context)
{
    worker *own = context;
    ep_workers *all = own->all;
    prctl(PR_SET_NAME, "worker");
    for (;;) {
        uv_mutex_lock(&all->lock);
        bool is_stopping = all->is_stopping;
        shared_loop *loop = all->loop;
        all->at_loop += loop != NULL;
        all->at_batch += all->is_batch_open && !own->is_at_batch;
        own->is_at_batch |= all->is_batch_open;
        uv_mutex_unlock(&all->lock);
        if (loop != NULL) {
            help_with(own, loop);
        } else if (is_stopping) {
            return;
        } else if (own->is_at_batch) {
            work_at_batch(own);
        } else {
            wait_for_work(own);
        }
        if (own->index == 0) {
            receive_if_due(own);
        }
    }
}

ep_workers *ep_workers_start(const ep_workers_settings *settings, ep_error *error)
{
    ep_workers *all = ep_allocate(sizeof *all + settings->count * sizeof(worker));
    all->settings = *settings;
    uv_mutex_init(&all->lock);
    uv_cond_init(&all->loop_is_left);
    for (; all->started < settings->count; all->started++) {
        worker *next = &all->items[all->started];
        *next = (worker){.all = all, .index = all->started, .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
        int status = next->bell < 0 ? uv_translate_sys_error(errno) : uv_thread_create(&next->thread, work, next);
        if (status != 0) {
            if (next->bell >= 0) {
                close(next->bell);
            }
            ep_workers_stop(all);
            ep_error_set(error, EP_IO_ERROR, "", "cannot start a thread: %s; give a lower --threads",
                         uv_strerror(status));
            return NULL;
        }
    }
    return all;
}

void ep_workers_stop(ep_workers *workers)
{
    if (workers == NULL) {
        return;
    }
    uv_mutex_lock(&workers->lock);
    workers->is_stopping = true;
    uv_mutex_unlock(&workers->lock);
    ring(workers, workers->started);
    for (size_t i = 0; i < workers->started; i++) {
        uv_thread_join(&workers->items[i].thread);
        close(workers->items[i].bell);
    }
    uv_cond_destroy(&workers->loop_is_left);
    uv_mutex_destroy(&workers->lock);
    free(workers);
}

void ep_workers_encode(ep_workers *workers, ep_snapshot_batch *batch)
{
    size_t wanted = 1 + batch->passes.count / EP_PASSES_AT_ONCE;
    uv_mutex_lock(&workers->lock);
    workers->batch = batch;
    workers->is_batch_open = true;
    uv_mutex_unlock(&workers->lock);
    ring(workers, wanted);
}

bool ep_workers_take_batch(ep_workers *workers)
{
    uv_mutex_lock(&workers->lock);
    bool is_done = workers->is_batch_done;
    workers->is_batch_done = false;
    uv_mutex_unlock(&workers->lock);
    return is_done;
}

void ep_workers_for_each(void *workers, size_t count, void (*task)(void *data, size_t index, size_t lane), void *data)
{
    ep_workers *all = workers;
    shared_loop loop = {.task = task, .data = data, .count = count};
    uv_mutex_lock(&all->lock);
    all->loop = &loop;
    uv_mutex_unlock(&all->lock);
    ring(all, count > 0 ? count - 1 : 0);
    run_loop(&loop, 0);
    uv_mutex_lock(&all->lock);
    all->loop = NULL;
    while (all->at_loop > 0) {
        uv_cond_wait(&all->loop_is_left, &all->lock);
    }
    uv_mutex_unlock(&all->lock);
}

size_t ep_usable_cores(void)
{
    size_t cores = uv_available_parallelism();
    char line[64] = "";
    // A container's quota, as microseconds in each period of so many, or "max".
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (file != NULL) {
        char *rest = line;
        double quota = fgets(line, sizeof line, file) != NULL ? strtod(line, &rest) : 0;
        double period = quota > 0 ? strtod(rest, NULL) : 0;
        if (period > 0 && quota / period < (double)cores) {
            cores = (size_t)ceil(quota / period);
        }
        (void)fclose(file);
    }
    return cores;
}
