#include "import/guard.h"

#include "import/settings.h"
#include "sim/base/text.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGALRM};

// A handler can be given nothing, and may format nothing.
static ep_printable on_crash, on_timeout;
static struct sigaction earlier_actions[EP_COUNT(SIGNALS)];
static stack_t earlier_stack;

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/// Assimp leaks the meshes of an OBJ file that it refuses.
const char *__lsan_default_suppressions(void)
{
    return "leak:libassimp.so";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

static void give_up(int signal_number)
{
    const char *message = signal_number == SIGALRM ? on_timeout.text : on_crash.text;
    if (write(STDERR_FILENO, message, strlen(message)) > 0) {
        (void)!write(STDERR_FILENO, "\n", 1);
    }
    _exit(EXIT_FAILURE);
}

static void limit_memory(void)
{
    // ASan reserves terabytes.
#ifndef __SANITIZE_ADDRESS__
    const rlim_t most = (rlim_t)EP_MAX_READING_GIBIBYTES << 30;
    struct rlimit limit;
    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur > most) {
        limit.rlim_cur = most;
        (void)setrlimit(RLIMIT_DATA, &limit);
    }
#endif
}

void ep_guard_begin(const char *path)
{
    // The crash may be that the stack has run out.
    static char stack[1 << 16];
    on_crash = ep_printable_of("epicycle: %s: it is damaged: Assimp crashed while reading it", path);
    on_timeout = ep_printable_of("epicycle: %s: it is damaged or huge: reading it takes more than %d s", path,
                                 EP_MAX_READING_SECONDS);
    (void)sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &earlier_stack);
    for (size_t i = 0; i < EP_COUNT(SIGNALS); i++) {
        (void)sigaction(SIGNALS[i], &(struct sigaction){.sa_handler = give_up, .sa_flags = SA_ONSTACK},
                        &earlier_actions[i]);
    }
    limit_memory();
    alarm(EP_MAX_READING_SECONDS);
}

void ep_guard_end(void)
{
    alarm(0);
    for (size_t i = 0; i < EP_COUNT(SIGNALS); i++) {
        (void)sigaction(SIGNALS[i], &earlier_actions[i], NULL);
    }
    (void)sigaltstack(&earlier_stack, NULL);
}
