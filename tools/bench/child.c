#include "tools/bench/child.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/bench/bench.h"

bench_child bench_start(const char *const *words)
{
    int inward[2] = {0};
    int outward[2] = {0};
    bench_require(pipe2(inward, O_CLOEXEC) == 0 && pipe2(outward, O_CLOEXEC) == 0, "there are no pipes");
    pid_t process = fork();
    if (process == 0) {
        // A run that fails leaves nothing behind.
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(inward[0], STDIN_FILENO);
        dup2(outward[1], STDOUT_FILENO);
        dup2(outward[1], STDERR_FILENO);
        execvp(words[0], (char *const *)words);
        _exit(127);
    }
    bench_require(process > 0, "cannot start %s", words[0]);
    close(inward[0]);
    close(outward[1]);
    return (bench_child){process, fdopen(inward[1], "w"), fdopen(outward[0], "r")};
}

const char *bench_await(bench_child child, const char *part)
{
    static char line[1024];
    while (fgets(line, sizeof line, child.output) != NULL) {
        line[strcspn(line, "\n")] = '\0';
        if (strstr(line, part) != NULL) {
            return line;
        }
    }
    bench_require(false, "a program ended without saying \"%s\", after: %s", part, line);
    return line;
}

pid_t bench_keep_output(bench_child child, const char *path)
{
    pid_t reader = fork();
    if (reader == 0) {
        int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
        char bytes[4096];
        for (ssize_t size; (size = read(fileno(child.output), bytes, sizeof bytes)) > 0;) {
            (void)!write(file, bytes, (size_t)size);
        }
        _exit(0);
    }
    bench_require(reader > 0, "cannot start a process");
    return reader;
}

struct rusage bench_finish(bench_child child)
{
    struct rusage used;
    int status = 0;
    (void)fclose(child.input);
    while (fgetc(child.output) != EOF) {
    }
    (void)fclose(child.output);
    bench_require(wait4(child.process, &status, 0, &used) > 0 && status == 0, "a program failed with status %d",
                  status);
    return used;
}
