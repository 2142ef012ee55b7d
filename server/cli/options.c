#include "server/cli/options.h"

#include "sim/base/error.h"
#include "sim/base/memory.h"
#include "sim/base/text.h"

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
    (void)vsnprintf(error.message, sizeof error.message, format, values);
    va_end(values);
    ep_report(&error);
    (void)fprintf(stderr, "usage: epicycle %s %s\n", arguments->subcommand->name, arguments->subcommand->synopsis);
    return EP_EXIT_USAGE;
}

static int print_help(const ep_subcommand *subcommand)
{
    printf("usage: epicycle %s %s\n\n%s\n\n", subcommand->name, subcommand->synopsis, subcommand->summary);
    for (int i = 0; i < EP_MOST_OPTIONS && subcommand->options[i].name != NULL; i++) {
        const ep_option *option = &subcommand->options[i];
        char usage[40];
        ep_format(usage, sizeof usage, "--%s %s", option->name, option->value != NULL ? option->value : "");
        printf("  %-22s%s\n", usage, option->help);
    }
    printf("%sexample: epicycle %s %s\n", subcommand->options[0].name != NULL ? "\n" : "", subcommand->name,
           subcommand->example);
    return 0;
}

/// The option's place in the table, or -1 with a hint in `suggestion`. Abbreviations are refused, since a later
/// option could make one ambiguous.
static int find_option(const ep_subcommand *subcommand, ep_suggestion *suggestion)
{
    for (int i = 0; i < EP_MOST_OPTIONS && subcommand->options[i].name != NULL; i++) {
        char flag[32];
        ep_format(flag, sizeof flag, "--%s", subcommand->options[i].name);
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
    const char *wanted = arguments->subcommand->options[index].value;
    if (wanted == NULL) {
        arguments->options[index] = "";
        return equals == NULL ? 0 : ep_usage_error(arguments, "%s takes no value", flag);
    }
    arguments->options[index] = equals != NULL ? equals + 1 : *++*next;
    bool has_value = arguments->options[index] != NULL && arguments->options[index][0] != '\0';
    return has_value ? 0 : ep_usage_error(arguments, "%s needs a %s", flag, wanted);
}

int ep_run_subcommand_with(const ep_subcommand *subcommand, const char *program, char **words)
{
    ep_arguments arguments = {subcommand, program};
    int operands = 0;
    bool takes_options = true;
    for (char **next = words; *next != NULL; next++) {
        int status = 0;
        if (!takes_options || (*next)[0] != '-' || (*next)[1] == '\0') {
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
    return operands >= subcommand->least_operands
               ? subcommand->run(&arguments)
               : ep_usage_error(&arguments, "%.*s is missing", (int)strcspn(subcommand->synopsis, " "),
                                subcommand->synopsis);
}

bool ep_parse_duration(const char *text, double *seconds, ep_error *error)
{
    static const struct {
        const char *name;
        long double seconds;
    } UNITS[] = {{"", 1}, {"s", 1}, {"ms", 0.001L}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}, {"y", 31557600}};
    char *unit = NULL;
    // The extra digits keep 1.1h at exactly 3,960 s, which is a whole tick rather than a hair more.
    long double number = strtold(text, &unit);
    bool is_decimal = unit > text && strspn(text, "0123456789.eE+-") >= (size_t)(unit - text) && text[0] != '-';
    for (size_t i = 0; is_decimal && i < EP_COUNT(UNITS); i++) {
        if (strcmp(unit, UNITS[i].name) == 0) {
            *seconds = UNITS[i].seconds == 1 ? strtod(text, NULL) : (double)(number * UNITS[i].seconds);
            return *seconds <= EP_MAX_TIME ||
                   EP_INVALID(error, "", "%s is past the end of time, at %.0e s", text, EP_MAX_TIME);
        }
    }
    return EP_INVALID(error, "", "\"%s\" is no duration; write seconds or use a unit, as in 90, 1.5h, 30d or 2y", text);
}
