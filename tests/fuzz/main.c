// libFuzzer's entry points. FUZZ_TARGET names the target, whose seeds are first written to the folder FUZZ_SEEDS.
#include <stdio.h>
#include <string.h>

#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static const fuzz_target *chosen;

static void write_seed(void *context, const void *bytes, size_t size)
{
    char path[4096];
    ep_format(path, sizeof path, "%s/seed-%016llx", (const char *)context,
              (unsigned long long)ep_hash_bytes(bytes, size));
    FILE *file = fopen(path, "wb");
    INSIST(file != NULL && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write %s", path);
}

int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    (void)count;
    (void)arguments;
    const char *name = getenv("FUZZ_TARGET");
    for (const fuzz_target *const *target = fuzz_targets; name != NULL && *target != NULL; target++) {
        chosen = strcmp((*target)->name, name) == 0 ? *target : chosen;
    }
    INSIST(chosen != NULL, "FUZZ_TARGET names no target");
    if (getenv("FUZZ_SEEDS") != NULL) {
        chosen->sow(write_seed, getenv("FUZZ_SEEDS"));
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    chosen->run((ep_reader){bytes, size});
    return 0;
}

static bool is_one_of(uint8_t byte, const char *letters)
{
    return byte != 0 && strchr(letters, byte) != NULL;
}

/// Puts an extreme in place of the first JSON number after `start`. Returns the new size, or 0 if it could not.
static size_t replace_number(uint8_t *bytes, size_t size, size_t room, size_t start, uint64_t choice)
{
    static const char *const EXTREMES[] = {"0",    "-0.0", "5e-324", "1e-300", "1e-160", "1e-30",     "1e-9", "0.001",
                                           "1",    "-1",   "90",     "180",    "1000",   "1e4",       "1e6",  "1e9",
                                           "1e13", "1e15", "1e16",   "1e22",   "-1e22",  "299792458", "1e30", "1e308"};
    const char *extreme = EXTREMES[choice % EP_COUNT(EXTREMES)];
    size_t length = strlen(extreme);
    while (++start < size && !(is_one_of(bytes[start - 1], ":[, ") && is_one_of(bytes[start], "-0123456789"))) {
    }
    size_t end = start;
    while (end < size && is_one_of(bytes[end], "-+.e0123456789")) {
        end++;
    }
    if (end == start || size - (end - start) + length > room) {
        return 0;
    }
    memmove(bytes + start + length, bytes + end, size - end);
    memcpy(bytes + start, extreme, length); // NOLINT(bugprone-not-null-terminated-result): an input has no terminator
    return size - (end - start) + length;
}

/// Changing bytes at random seldom gives a number that is both valid and extreme, which is where the physics breaks.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    size_t made = size > 0 && seed % 3 == 0
                      ? replace_number(bytes, size, room, ep_hash_mix(seed, 0) % size, ep_hash_mix(seed, 1))
                      : 0;
    return made > 0 ? made : LLVMFuzzerMutate(bytes, size, room);
}
