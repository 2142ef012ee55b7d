#include "import/outline.h"

#include "import/notes.h"
#include "import/words.h"
#include "sim/base/error.h"

/// The bounds of a class's `size` and `gear`.
static const double LARGEST_SIZE = 1e4;
static const double LEAST_GEAR = 0.005;

/// By `ep_import_kind`: the lengths that are believed without --scale. A 3 m ship in centimetres is past them.
static const struct {
    double least, most;
} PLAUSIBLE[] = {{.least = 0.25, .most = 300}, {.least = 0.25, .most = 300}, {.least = 0.02, .most = 20}};

bool ep_check_unit(const ep_import_settings *settings, const ep_node_list *model, ep_error *error)
{
    double length = ep_largest(ep_range_size(ep_matter_range(model)));
    const char *kind = ep_import_kind_names[settings->kind];
    if (!settings->is_scale_given && length >= PLAUSIBLE[settings->kind].most) {
        return EP_INVALID(error, "",
                          "a %s %.6g m across is probably in centimetres; give --scale 0.01, or 0.001 for millimetres, "
                          "or 1 if it is that large",
                          kind, length);
    }
    if (!settings->is_scale_given && length < PLAUSIBLE[settings->kind].least) {
        return EP_INVALID(error, "",
                          "a %s %.3g m across has probably been scaled down once too often; give --scale 100, or 1 if "
                          "it is that small",
                          kind, length);
    }
    return length >= EP_THINNEST_BOX ||
           EP_INVALID(error, "", "it is %.3g m across, and the least is %g; check --scale", length, EP_THINNEST_BOX);
}

static ep_vec3 farthest_of(ep_range range)
{
    return ep_rounded_vector(ep_most(range.high, ep_scale(range.low, -1)));
}

/// The half-width and half-length of the lowest tenth, but at least half of the whole, so that a keel is no foot.
static ep_vec3 footprint_of(const ep_node_list *model, ep_range whole)
{
    double top = whole.low.y + ep_range_size(whole).y / 10;
    ep_range range = {.high = ep_scale(farthest_of(whole), 0.5)};
    EP_EACH (node, &model->nodes) {
        EP_EACH (corner, &(*node)->corners) {
            if (corner->y <= top && ep_node_is_matter(*node)) {
                range = ep_range_with(range, *corner);
            }
        }
    }
    return farthest_of(range);
}

static ep_vec3 at_least(ep_vec3 v, double least)
{
    return (ep_vec3){ep_max(v.x, least), ep_max(v.y, least), ep_max(v.z, least)};
}

static void add_gear(ep_draft *draft, ep_range range, ep_vec3 size)
{
    ep_vec3 gear = footprint_of(draft->model, range);
    gear.y = ep_rounded(-range.low.y);
    if (draft->settings->kind == EP_IMPORT_HULL) {
        if (size.y / 2 - gear.y > 0.01) {
            ep_note("a hull's origin is its centre, and this one's is low, so it will stand %.2f m clear of the "
                    "ground; move it, or give --centre",
                    size.y / 2 - gear.y);
        }
        gear.y = ep_max(gear.y, size.y / 2);
    }
    ep_json_set(draft->class, "gear", ep_json_vector(at_least(gear, LEAST_GEAR)));
}

bool ep_import_outline(ep_draft *draft, ep_error *error)
{
    ep_range range = ep_matter_range(draft->model);
    ep_vec3 size = at_least(ep_scale(farthest_of(range), 2), EP_THINNEST_BOX);
    if (ep_largest(size) > LARGEST_SIZE) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "",
                       "it reaches %.6g m from its origin, and the limit is %g; check --scale, or give --centre",
                       ep_largest(size) / 2, LARGEST_SIZE / 2);
    }
    ep_json_set(draft->class, "size", ep_json_vector(size));
    if (draft->settings->kind != EP_IMPORT_PROP) {
        add_gear(draft, range, size);
    }
    return true;
}

void ep_add_default_volume(ep_draft *draft)
{
    // Whoever sits or spawns on an open deck must be aboard too.
    static const double HEADROOM = 2;
    if (ep_json_get(draft->interior, "volume") != NULL) {
        return;
    }
    ep_range range = ep_matter_range(draft->model);
    EP_EACH (node, &draft->model->nodes) {
        ep_node_role role = (*node)->tag.role;
        if (role == EP_NODE_SEAT || role == EP_NODE_PILOT || role == EP_NODE_SPAWN || role == EP_NODE_BERTH) {
            range.high.y = ep_max(range.high.y, (*node)->position.y + HEADROOM);
        }
    }
    ep_write_box(
        ep_draft_add(draft, draft->interior, "volume", NULL),
        (ep_fitted_box){.position = ep_range_centre(range), .size = ep_range_size(range), .orientation = EP_IDENTITY});
}
