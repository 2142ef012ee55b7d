#include "server/cli/secret.h"

#include "server/core/token.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <errno.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *ep_audience(const char *given)
{
    const char *audience = given != NULL ? given : getenv("EPICYCLE_AUDIENCE");
    return audience != NULL && audience[0] != '\0' ? audience : NULL;
}

static bool check_length(const char *secret, const char *source, ep_error *error)
{
    return strlen(secret) >= EP_MIN_SECRET_BYTES ||
           EP_INVALID(error, "", "%s: a secret needs at least %d bytes, and this has %zu", source, EP_MIN_SECRET_BYTES,
                      strlen(secret));
}

bool ep_check_secret_variable(ep_error *error)
{
    const char *secret = getenv("EPICYCLE_SECRET");
    return secret == NULL || check_length(secret, "EPICYCLE_SECRET", error);
}

/// Written aside and then linked, so that two programs that start together agree on one whole secret.
static bool create_secret(const char *path, ep_error *error)
{
    uint8_t bytes[EP_MIN_SECRET_BYTES];
    char text[2 * sizeof bytes + 1];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(text, sizeof text, bytes, sizeof bytes);
    char draft[PATH_MAX + 16];
    ep_format(draft, sizeof draft, "%s.XXXXXX", path);
    int file = mkstemp(draft);
    // Some file systems have no links, and there a rename has to do.
    bool is_made = file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text) && fsync(file) == 0 &&
                   (link(draft, path) == 0 || errno == EEXIST || rename(draft, path) == 0);
    int cause = errno;
    if (file >= 0) {
        close(file);
        unlink(draft);
    }
    return is_made || EP_FAIL(error, EP_IO_ERROR, "", "%s: cannot create the secret: %s", path, strerror(cause));
}

static char *read_secret(const char *path, ep_error *error)
{
    char text[EP_MAX_TEXT_BYTES] = "";
    FILE *in = fopen(path, "r");
    if (in == NULL) {
        ep_error_set(error, EP_IO_ERROR, "", "%s: cannot read the secret: %s%s", path, strerror(errno),
                     errno == ENOENT ? "; give the server's --db or a --token, or set EPICYCLE_SECRET" : "");
        return NULL;
    }
    text[fread(text, 1, sizeof text - 1, in)] = '\0';
    (void)fclose(in);
    text[strcspn(text, "\r\n")] = '\0';
    return check_length(text, path, error) ? ep_text_copy(text) : NULL;
}

char *ep_secret_for(const char *path, bool may_create, ep_error *error)
{
    const char *variable = getenv("EPICYCLE_SECRET");
    if (variable != NULL) {
        return ep_check_secret_variable(error) ? ep_text_copy(variable) : NULL;
    }
    char beside[PATH_MAX + 8];
    ep_format(beside, sizeof beside, "%s.secret", path);
    if (may_create && access(beside, F_OK) != 0 && !create_secret(beside, error)) {
        return NULL;
    }
    return read_secret(beside, error);
}
