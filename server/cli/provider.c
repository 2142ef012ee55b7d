#include "server/cli/provider.h"

#include "sim/base/error.h"

#include <errno.h>
#include <stdio.h>

const ep_option ep_provider_options[] = {
    {.name = "jwks",
     .value = "FILE",
     .help = "Also take tokens that an identity provider signed with these keys. It needs --audience.",
     .is_variable = true},
    {.name = "issuer", .value = "TEXT", .help = "The iss that its tokens must have.", .is_variable = true},
    {.name = "role-claim",
     .value = "NAME",
     .help = "Where they have their role, such as realm_access.roles. By default, role.",
     .is_variable = true},
    {.name = "default-role",
     .value = "ROLE",
     .help = "player or spectator, for those that have none. By default, they are refused.",
     .is_variable = true},
    {0},
};

bool ep_configure_provider(const ep_arguments *arguments, ep_provider *provider, ep_error *error)
{
    const char *role = ep_given(arguments, "default-role");
    *provider = (ep_provider){.issuer = ep_given(arguments, "issuer"),
                              .role_claim = ep_given(arguments, "role-claim"),
                              .has_default_role = role != NULL};
    if (role != NULL && (!ep_role_named(role, &provider->default_role) || provider->default_role == EP_ROLE_ADMIN)) {
        return EP_INVALID(error, "--default-role", "it must be player or spectator");
    }
    if (ep_given(arguments, "jwks") == NULL) {
        return (provider->issuer == NULL && provider->role_claim == NULL && role == NULL) ||
               EP_INVALID(error, "--jwks", "--issuer, --role-claim and --default-role need it");
    }
    return ep_given(arguments, "audience") != NULL ||
           EP_INVALID(error, "--audience",
                      "--jwks needs it, or a token for any other of the provider's services would let its holder in");
}

bool ep_load_provider_keys(const ep_arguments *arguments, ep_jwks **keys, ep_error *error)
{
    const char *path = ep_given(arguments, "jwks");
    *keys = NULL;
    if (path == NULL) {
        return true;
    }
    FILE *in = fopen(path, "rb");
    uint8_t *bytes = ep_allocate(EP_MAX_JWKS_BYTES + 1);
    size_t size = in != NULL ? fread(bytes, 1, EP_MAX_JWKS_BYTES + 1, in) : 0;
    if (in == NULL || ferror(in)) {
        ep_error_set(error, EP_IO_ERROR, "", "%s%s", strerror(errno),
                     strstr(path, "://") != NULL ? "; fetch the keys into a file" : "");
    } else if (size > EP_MAX_JWKS_BYTES) {
        ep_error_set(error, EP_LIMIT_EXCEEDED, "", "a set of keys may be at most %d MiB", EP_MAX_JWKS_BYTES >> 20);
    } else {
        *keys = ep_jwks_read(bytes, size, error);
    }
    if (in != NULL) {
        (void)fclose(in);
    }
    free(bytes);
    if (*keys == NULL) {
        ep_error_locate(error, path);
    }
    return *keys != NULL;
}
