#include "import/words.h"

#include "sim/base/error.h"
#include "sim/base/text.h"

#include <string.h>

const char *const ep_import_kind_names[] = {"hull", "structure", "prop", NULL};
const char *const ep_collision_names[] = {"mesh", "convex", "box", "none", NULL};

bool ep_choose(const char *const *words, const char *word, const char *key, int *index, ep_error *error)
{
    char all[200] = "";
    for (int i = 0; words[i] != NULL; i++) {
        if (word != NULL && strcmp(words[i], word) == 0) {
            *index = i;
            return true;
        }
        ep_format(all + strlen(all), sizeof all - strlen(all), "%s%s", i > 0 ? ", " : "", words[i]);
    }
    return EP_INVALID(error, key, "it must be one of %s", all);
}
