// The epicycle-import program, which `epicycle import` runs. It stands apart so that the server needs no Assimp or
// Qhull.
#include "import/class.h"
#include "import/print.h"
#include "import/words.h"
#include "server/cli/options.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <errno.h>
#include <stdio.h>

static bool read_choice(const ep_arguments *arguments, const char *option, const char *const *words, int *choice,
                        ep_error *error)
{
    return ep_given(arguments, option) == NULL || ep_choose(words, ep_given(arguments, option), "", choice, error) ||
           EP_WITHIN(error, "--%s", option);
}

static bool read_axes(const ep_arguments *arguments, ep_import_settings *settings, ep_error *error)
{
    enum {
        X,
        Y,
        Z,
        MINUS_X,
        MINUS_Y,
        MINUS_Z
    };
    static const char *const NAMES[] = {"x", "y", "z", "-x", "-y", "-z", NULL};
    static const ep_vec3 AXES[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    int up = Y;
    if (!read_choice(arguments, "up", NAMES, &up, error)) {
        return false;
    }
    int forward = up == Z || up == MINUS_Z ? Y : MINUS_Z;
    if (!read_choice(arguments, "forward", NAMES, &forward, error)) {
        return false;
    }
    settings->up = AXES[up];
    settings->forward = AXES[forward];
    return ep_dot(settings->up, settings->forward) == 0 ||
           EP_INVALID(error, "--forward", "it must be at right angles to --up, which is %s", NAMES[up]);
}

static bool read_scale(const char *text, ep_import_settings *settings, ep_error *error)
{
    char *rest = "";
    settings->is_scale_given = text != NULL;
    settings->scale = text != NULL ? strtod(text, &rest) : 1;
    return (*rest == '\0' && settings->scale >= 1e-6 && settings->scale <= 1e6) ||
           EP_INVALID(error, "--scale", "it must be a number from 0.000001 to 1000000");
}

static bool read_keys(const char *text, ep_import_settings *settings, ep_error *error)
{
    cJSON *json = ep_json_text(text);
    bool is_sound = text == NULL || ep_read_property(json, &settings->keys, error) || EP_WITHIN(error, "--set");
    cJSON_Delete(json);
    return is_sound;
}

static bool read_settings(const ep_arguments *arguments, ep_import_settings *settings, ep_error *error)
{
    int kind = EP_IMPORT_HULL;
    int unmarked = EP_COLLISION_UNMARKED;
    if (!read_choice(arguments, "kind", ep_import_kind_names, &kind, error) ||
        !read_choice(arguments, "unmarked", ep_collision_names, &unmarked, error)) {
        return false;
    }
    *settings = (ep_import_settings){.path = arguments->operands[0],
                                     .name = ep_given(arguments, "name"),
                                     .kind = (ep_import_kind)kind,
                                     .centres = ep_given(arguments, "centre") != NULL,
                                     .unmarked = (ep_collision)unmarked};
    return read_axes(arguments, settings, error) && read_scale(ep_given(arguments, "scale"), settings, error) &&
           read_keys(ep_given(arguments, "set"), settings, error);
}

static int print_class(const ep_import_settings *settings)
{
    ep_error error;
    ep_node_list model = {0};
    ep_model_file file = {0};
    bool is_read = ep_model_file_open(&file, settings->path, &error) && ep_read_model(&file, settings, &model, &error);
    ep_model_file_close(&file);
    cJSON *class = is_read ? ep_import_class(settings, &model, &error) : NULL;
    ep_node_list_free(&model);
    if (class == NULL) {
        ep_error_locate(&error, settings->path);
        return ep_report(&error);
    }
    ep_print_class(class);
    cJSON_Delete(class);
    return 0;
}

static int import(const ep_arguments *arguments)
{
    if (ep_given(arguments, "name") == NULL) {
        return ep_usage_error(arguments, "--name is missing");
    }
    ep_error error;
    ep_import_settings settings = {0};
    int status =
        read_settings(arguments, &settings, &error) ? print_class(&settings) : ep_option_error(arguments, &error);
    cJSON_Delete(settings.keys);
    return status;
}

int main(int argc, char **argv)
{
    // The options are declared with those of the other subcommands, for the manual.
    ep_subcommand subcommand = ep_import_subcommand;
    subcommand.run = import;
    int status = ep_run_subcommand_with(&subcommand, argv[0], argv + (argc > 0));
    if (fflush(stdout) != 0 || ferror(stdout)) {
        ep_error error;
        ep_error_set(&error, EP_IO_ERROR, "", "cannot write the output: %s", strerror(errno));
        return ep_report(&error);
    }
    return status;
}
