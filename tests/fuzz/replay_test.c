// The fuzz targets without the fuzzer: on their seeds, and on each input that has ever made one fail.
#include <glob.h>
#include <sys/stat.h>

#include "tests/fuzz/target.h"
#include "tests/support/program.h"

typedef struct tally {
    const fuzz_target *target;
    int seeds;
} tally;

static void try_seed(void *context, const void *bytes, size_t size)
{
    tally *count = context;
    count->seeds++;
    REQUIRE(count->target->run((ep_reader){bytes, size}), "%s refuses its seed %d: %.*s", count->target->name,
            count->seeds, (int)size, (const char *)bytes);
}

Test(fuzz, every_seed_is_accepted_so_that_fuzzing_starts_past_the_parsers_first_checks)
{
    for (const fuzz_target *const *target = fuzz_targets; *target != NULL; target++) {
        tally count = {*target};
        (*target)->sow(try_seed, &count);
        EXPECT(count.seeds > 1);
    }
}

static size_t replay(const fuzz_target *target)
{
    glob_t found = {0};
    glob(text(SOURCE_ROOT "/tests/fuzz/findings/%s-*", target->name), 0, NULL, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        struct stat file;
        EXPECT(stat(found.gl_pathv[i], &file) == 0);
        target->run((ep_reader){(const uint8_t *)read_file(found.gl_pathv[i]), (size_t)file.st_size});
    }
    globfree(&found);
    return count;
}

Test(fuzz, no_finding_has_come_back, .init = enter_sandbox)
{
    size_t count = 0;
    for (const fuzz_target *const *target = fuzz_targets; *target != NULL; target++) {
        count += replay(*target);
    }
    EXPECT_EQUAL(count, strtol(output_of("ls '%s/tests/fuzz/findings' | wc -l", SOURCE_ROOT), NULL, 10));
}
