#include "tests/fuzz/target.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "epicycle/checkpoint.h"
#include "proto/json/world_file.h"
#include "sim/base/text.h"
#include "tests/support/health.h"

const fuzz_target *const fuzz_targets[] = {
    &checkpoint_target, &datagram_target, &definition_target, &directory_target,
    &frame_id_target,   &http_target,     &journal_target,    &jwks_target,
    &letter_target,     &model_target,    &rpc_target,        &script_target,
    &snapshot_target,   &token_target,    &world_file_target, NULL,
};

static const char MARKER[] = "\n--\n";

void give_up(const char *format, ...)
{
    char message[2000];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    (void)fprintf(stderr, "broken promise: %s\n", message);
    abort();
}

void insist_on_explanation(const ep_error *error)
{
    size_t length = strlen(error->message);
    INSIST(error->reason != EP_OK && length > 0 && ep_utf8_prefix(error->message, length) == length &&
               !ep_text_has_control(error->message),
           "a refusal is not explained in one line of UTF-8: %s", error->message);
}

void insist_on_health(ep_world *world)
{
    ep_error report;
    ep_world_advance(world, ep_world_tick(world) + 3, 100);
    ep_world_advance(world, INT64_MAX, 30);
    INSIST(sickness_of(world, &report) == NULL, "%s", report.message);
}

bool next_piece(ep_reader *input, ep_reader *piece)
{
    if (input->left == 0) {
        return false;
    }
    const uint8_t *marker = memmem(input->next, input->left, MARKER, strlen(MARKER));
    *piece = (ep_reader){input->next, marker != NULL ? (size_t)(marker - input->next) : input->left};
    ep_get_bytes(input, piece->left + (marker != NULL ? strlen(MARKER) : 0));
    return true;
}

void end_piece(ep_bytes *input)
{
    ep_put_bytes(input, MARKER, strlen(MARKER));
}

char *text_of(ep_reader input)
{
    char *text = ep_allocate(input.left + 1);
    return input.left > 0 ? memcpy(text, input.next, input.left) : text;
}

char *next_text(ep_reader *input)
{
    ep_reader piece = {0};
    next_piece(input, &piece);
    return text_of(piece);
}

void put_json(ep_bytes *seed, const char *text)
{
    for (; *text != '\0'; text++) {
        EP_PUSH(seed, *text == '\'' ? (uint8_t)'"' : (uint8_t)*text);
    }
}

void sow_json(const char *text, seed_taker *take, void *context)
{
    ep_bytes seed = {0};
    put_json(&seed, text);
    take(context, seed.items, seed.count);
    free(seed.items);
}

const char *busy_world_text(void)
{
    static char text[8192];
    if (text[0] == '\0') {
        FILE *file = fopen(SOURCE_ROOT "/tests/support/busy_world.json", "rb");
        INSIST(file != NULL && fread(text, 1, sizeof text, file) < sizeof text, "cannot read busy_world.json");
        (void)fclose(file);
    }
    return text;
}

ep_world *open_busy_world(void)
{
    static ep_world *original;
    if (original == NULL) {
        ep_error error;
        ep_world_file file = {0};
        const char *text = busy_world_text();
        bool is_read = ep_world_file_read(&file, "busy_world.json", text, strlen(text), EP_WITH_BUNDLED, &error);
        original = is_read ? ep_world_file_create(&file, &error) : NULL;
        INSIST(original != NULL, "%s", error.message);
        ep_world_file_free(&file);
        ep_world_advance(original, 16, SIZE_MAX);
    }
    return ep_world_copy(original);
}
