#include "server/cli/secret.h"

#include "server/accounts/token.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <errno.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const ep_option ep_save_options[] = {
    {.name = "db", .value = "FILE", .help = "The save. By default, " EP_DEFAULT_SAVE ".", .is_variable = true}, {0}};

const ep_option ep_signing_options[] = {
    {.name = "secret-file",
     .value = "FILE",
     .help = "The key for tokens. By default EPICYCLE_SECRET, or else a file beside the save.",
     .is_variable = true},
    {.name = "audience", .value = "TEXT", .help = "The aud that tokens must have.", .is_variable = true},
    {0},
};

static bool check_length(const char *secret, const char *source, ep_error *error)
{
    return strlen(secret) >= EP_MIN_SECRET_BYTES ||
           EP_INVALID(error, "", "%s: a secret needs at least %d bytes, and this has %zu", source, EP_MIN_SECRET_BYTES,
                      strlen(secret));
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

/// All of the file but the end of its last line.
static char *read_secret(const char *path, const char *advice, ep_error *error)
{
    char text[EP_MAX_TEXT_BYTES] = "";
    FILE *in = fopen(path, "r");
    if (in == NULL) {
        ep_error_set(error, EP_IO_ERROR, "", "%s: cannot read the secret: %s%s", path, strerror(errno),
                     errno == ENOENT ? advice : "");
        return NULL;
    }
    size_t size = fread(text, 1, sizeof text - 1, in);
    (void)fclose(in);
    if (strlen(text) != size || size == sizeof text - 1) {
        ep_error_set(error, EP_INVALID_PARAMS, "", "%s: a secret must be text of under %zu bytes", path,
                     sizeof text - 1);
        return NULL;
    }
    while (size > 0 && strchr("\r\n", text[size - 1]) != NULL) {
        text[--size] = '\0';
    }
    return ep_text_copy(text);
}

bool ep_given_secret(const ep_arguments *arguments, const char *name, char **secret, ep_error *error)
{
    char option[EP_VARIABLE_SIZE];
    ep_format(option, sizeof option, "%s-file", name);
    const char *path = ep_given(arguments, option);
    *secret = path != NULL ? read_secret(path, "", error) : ep_text_copy(ep_variable(name));
    return path == NULL ||
           (*secret != NULL && (**secret != '\0' || EP_INVALID(error, "", "%s: the file is empty", path)));
}

/// An empty variable is a key that went missing, and must not quietly give way to another.
bool ep_check_given_key(const ep_arguments *arguments, ep_error *error)
{
    char *secret;
    bool is_sound =
        ep_given_secret(arguments, "secret", &secret, error) &&
        ((secret == NULL && getenv("EPICYCLE_SECRET") == NULL) ||
         check_length(secret != NULL ? secret : "", ep_given_or(arguments, "secret-file", "EPICYCLE_SECRET"), error));
    free(secret);
    return is_sound;
}

bool ep_signer_for(const ep_arguments *arguments, const char *path, bool may_create, ep_signer *signer, ep_error *error)
{
    char beside[PATH_MAX + 8];
    char *secret = NULL;
    ep_format(beside, sizeof beside, "%s.secret", path);
    bool is_well = ep_check_given_key(arguments, error) && ep_given_secret(arguments, "secret", &secret, error);
    if (is_well && secret == NULL && (!may_create || access(beside, F_OK) == 0 || create_secret(beside, error))) {
        secret = read_secret(beside, "; give the server's --db or a --token, or set EPICYCLE_SECRET", error);
    }
    *signer = (ep_signer){.secret = secret, .audience = ep_given(arguments, "audience")};
    return is_well && secret != NULL && check_length(secret, beside, error);
}

char *ep_token_for(ep_signer signer, ep_role role, const char *account, double seconds)
{
    ep_claims claims = {.role = role, .expiry = (double)time(NULL) + seconds};
    ep_format(claims.account, sizeof claims.account, "%s", account);
    return ep_token_make(signer, &claims);
}
