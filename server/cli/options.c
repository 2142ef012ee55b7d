#include "server/cli/options.h"

#include "sim/base/assert.h"
#include "sim/base/error.h"
#include "sim/base/memory.h"
#include "sim/base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int ep_report(const ep_error *error)
{
    ep_error located = *error;
    ep_error_locate(&located, "");
    (void)fprintf(stderr, "epicycle: %s\n", located.message);
    return EP_EXIT_FAILURE;
}

int ep_usage_error(const ep_arguments *arguments, const char *format, ...)
{
    ep_error error = {0};
    va_list values;
    va_start(values, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the analyzer misses the va_start above.
    (void)vsnprintf(error.message, sizeof error.message, format, values);
    va_end(values);
    ep_report(&error);
    (void)fprintf(stderr, "usage: epicycle %s %s\n", arguments->subcommand->name, arguments->subcommand->synopsis);
    return EP_EXIT_USAGE;
}

const ep_option *ep_option_at(const ep_subcommand *subcommand, size_t index)
{
    for (const ep_option *const *list = subcommand->options; *list != NULL; list++) {
        for (const ep_option *option = *list; option->name != NULL; option++) {
            if (index-- == 0) {
                return option;
            }
        }
    }
    return NULL;
}

void ep_variable_name(const char *option, char name[EP_VARIABLE_SIZE])
{
    ep_format(name, EP_VARIABLE_SIZE, "EPICYCLE_%s", option);
    for (; *name != '\0'; name++) {
        *name = (char)(*name == '-' ? '_' : toupper(*name));
    }
}

const char *ep_variable(const char *option)
{
    char name[EP_VARIABLE_SIZE];
    ep_variable_name(option, name);
    const char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

static size_t index_of(const ep_subcommand *subcommand, const char *name)
{
    size_t index = 0;
    while (strcmp(ep_option_at(subcommand, index)->name, name) != 0) {
        index++;
        assert(ep_option_at(subcommand, index) != NULL);
    }
    return index;
}

const char *ep_flag(const ep_arguments *arguments, const char *name)
{
    return arguments->flags[index_of(arguments->subcommand, name)];
}

const char *ep_given(const ep_arguments *arguments, const char *name)
{
    const ep_option *option = ep_option_at(arguments->subcommand, index_of(arguments->subcommand, name));
    if (ep_flag(arguments, name) != NULL || !option->is_variable) {
        return ep_flag(arguments, name);
    }
    const char *value = ep_variable(name);
    bool is_off = value != NULL && option->value == NULL &&
                  (strcmp(value, "0") == 0 || ep_text_equal_ignoring_case(value, "false") ||
                   ep_text_equal_ignoring_case(value, "no") || ep_text_equal_ignoring_case(value, "off"));
    return is_off ? NULL : value;
}

static int print_help(const ep_subcommand *subcommand)
{
    printf("usage: epicycle %s %s\n\n%s\n\n", subcommand->name, subcommand->synopsis, subcommand->summary);
    bool has_variables = false;
    for (size_t i = 0; ep_option_at(subcommand, i) != NULL; i++) {
        const ep_option *option = ep_option_at(subcommand, i);
        char usage[40];
        ep_format(usage, sizeof usage, "--%s %s", option->name, option->value != NULL ? option->value : "");
        printf("%c %-27s%s\n", option->is_variable ? '*' : ' ', usage, option->help);
        has_variables |= option->is_variable;
    }
    printf("%s%sexample: epicycle %s %s\n",
           has_variables ? "\n* Also a variable: --two-words is EPICYCLE_TWO_WORDS.\n" : "",
           subcommand->options[0] != NULL ? "\n" : "", subcommand->name, subcommand->example);
    return 0;
}

/// The option's place in the table, or -1 with a hint in `suggestion`. Abbreviations are refused, since a later
/// option could make one ambiguous.
static int find_option(const ep_subcommand *subcommand, ep_suggestion *suggestion)
{
    for (int i = 0; ep_option_at(subcommand, (size_t)i) != NULL; i++) {
        char flag[32];
        ep_format(flag, sizeof flag, "--%s", ep_option_at(subcommand, (size_t)i)->name);
        if (strcmp(flag, suggestion->word) == 0) {
            return i;
        }
        ep_suggest(suggestion, flag);
    }
    return -1;
}

/// Takes the option at `*next`, and its value. Returns 0, or the exit status of a usage error.
static int take_option(ep_arguments *arguments, char ***next)
{
    const char *word = **next;
    const char *equals = strchr(word, '=');
    char flag[64];
    ep_format(flag, sizeof flag, "%.*s", (int)strcspn(word, "="), word);
    ep_suggestion suggestion = {.word = flag};
    int index = find_option(arguments->subcommand, &suggestion);
    if (index < 0) {
        return ep_usage_error(arguments, "no option %s%s", flag, suggestion.hint);
    }
    const char *wanted = ep_option_at(arguments->subcommand, (size_t)index)->value;
    if (wanted == NULL) {
        arguments->flags[index] = "";
        return equals == NULL ? 0 : ep_usage_error(arguments, "%s takes no value", flag);
    }
    arguments->flags[index] = equals != NULL ? equals + 1 : *++*next;
    bool has_value = arguments->flags[index] != NULL && arguments->flags[index][0] != '\0';
    return has_value ? 0 : ep_usage_error(arguments, "%s needs a %s", flag, wanted);
}

/// The synopsis starts with the operands.
static int refuse_missing(const ep_arguments *arguments, int given)
{
    const char *word = arguments->subcommand->synopsis;
    for (; given > 0; given--) {
        word += strcspn(word, " ") + 1;
    }
    return ep_usage_error(arguments, "%.*s is missing", (int)strcspn(word, " "), word);
}

int ep_run_subcommand_with(const ep_subcommand *subcommand, const char *program, char **words)
{
    ep_arguments arguments = {.subcommand = subcommand, .program = program};
    int operands = 0;
    bool takes_options = true;
    for (char **next = words; *next != NULL; next++) {
        int status = 0;
        if (!takes_options || (*next)[0] != '-' || (*next)[1] == '\0' || ep_is_digit((*next)[1])) {
            if (operands == subcommand->most_operands) {
                return ep_usage_error(&arguments, "unexpected \"%s\"", *next);
            }
            arguments.operands[operands++] = *next;
        } else if (strcmp(*next, "--") == 0) {
            takes_options = false;
        } else if (strcmp(*next, "--help") == 0 || strcmp(*next, "-h") == 0) {
            return print_help(subcommand);
        } else {
            status = take_option(&arguments, &next);
        }
        if (status != 0) {
            return status;
        }
    }
    return operands >= subcommand->least_operands ? subcommand->run(&arguments) : refuse_missing(&arguments, operands);
}

bool ep_is_usage_error(const ep_error *error)
{
    return ep_text_after(error->path, "--") != NULL || ep_text_after(error->path, "AGONES_") != NULL;
}

int ep_option_error(const ep_arguments *arguments, const ep_error *error)
{
    return ep_is_usage_error(error) ? ep_usage_error(arguments, "%s: %s", error->path, error->message)
                                    : ep_report(error);
}
