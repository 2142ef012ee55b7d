// epicycle-pack FILE...: writes the definitions of world files to the standard output, for the probe to read.
#include <stdio.h>

#include "proto/json/world_file.h"
#include "tests/determinism/packing.h"
#include "tests/determinism/slurp.h"

static bool pack_file(const char *path, ep_bytes *out)
{
    FILE *in = fopen(path, "rb");
    if (in == NULL) {
        perror(path);
        return false;
    }
    ep_bytes text = slurp(in);
    (void)fclose(in);
    ep_error error;
    ep_world_file file = {0};
    bool is_read = ep_world_file_read(&file, path, text.items, text.count, EP_WITH_BUNDLED, &error);
    if (is_read) {
        pack_definition(out, &file.definition);
    } else {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    ep_world_file_free(&file);
    free(text.items);
    return is_read;
}

int main(int count, char **arguments)
{
    ep_bytes out = {0};
    bool is_sound = count > 1;
    for (int i = 1; is_sound && i < count; i++) {
        is_sound = pack_file(arguments[i], &out);
    }
    is_sound = is_sound && fwrite(out.items, 1, out.count, stdout) == out.count;
    free(out.items);
    return !is_sound;
}
