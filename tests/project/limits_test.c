// World files that are past a limit, or made to be costly, given to the program under a cap on its memory.
#include "tests/support/program.h"

TestSuite(limits, .init = enter_sandbox);

/// `writer` is a shell command that prints a world.
static const char *capped_check(int mebibytes, const char *writer)
{
#ifdef __SANITIZE_ADDRESS__
    // ASan reserves terabytes, and holds on to what is freed.
    mebibytes = INT32_MAX;
#endif
    output_of("{ %s; } > big.json", writer);
    return text("ulimit -v %lld && epicycle check big.json", 1024LL * mebibytes);
}

static const char *repeated(const char *piece, int times)
{
    return text("yes '%s' | head -n %d | tr -d '\\n'", piece, times);
}

Test(limits, a_file_past_a_limit_is_refused_before_it_becomes_a_tree)
{
    const char *const cases[][2] = {
        {text("echo '{\"seed\": ['; %s; echo '0]}'", repeated("0,", 7000000)), "may hold at most 1000000 values"},
        {text("printf '{\"seed\": \"'; %s; echo '\"}'", repeated("0123456789", 1700000)), "may be at most 16 MiB"},
        {text("echo '{\"commands\": [['; %s; echo '0]]}'", repeated("0,", 7000000)),
         "commands[0]: a command may be at most 67108864 bytes long, and hold 2000000 values"},
        {repeated("[", 7000000), "nested more than 64 deep"},
        {repeated("1", 7000000), "a number of more than 63 characters"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        expect_failure(1, capped_check(128, cases[i][0]), cases[i][1]);
    }
}

/// As one tree, these commands would take more than twice the cap.
Test(limits, commands_are_parsed_one_at_a_time)
{
    const char *command = text(
        "{\"at\": 1, \"method\": \"entity.spawn\", \"params\": {\"orbit\": {\"periapsis\": 1e11}, \"data\": [%s0]}},",
        output_of("%s", repeated("0,", 4000)));
    const char *writer = text("echo '{\"commands\": ['; %s; echo ']}'", repeated(command, 700));
    EXPECT_CONTAINS(output_of("%s", capped_check(128, writer)), "timed commands: 700");
}
