#include "sim/universe/site.h"
#include "tests/support/random.h"
#include "tests/support/test_world.h"

static const char *spelling_of(test_world *place, const char *angles)
{
    return text_at(call(place, "frame.get", "'frame': 'sf:g:milky-way/s:SOL/b:2@%s'", angles), "id") +
           sizeof "sf:g:milky-way/s:SOL/b:2";
}

static void expect_id_fixes_frame(test_world *place, double latitude, double longitude)
{
    char first[EP_SITE_TEXT_SIZE];
    char second[EP_SITE_TEXT_SIZE];
    ep_site site = ep_site_at(latitude, longitude);
    ep_site back;
    in_case("%.17g, %.17g", latitude, longitude);
    ep_site_format(site, first);
    EXPECT(ep_site_parse(first, &back) && back.latitude == site.latitude && back.longitude == site.longitude);
    ep_site_format(back, second);
    EXPECT_TEXT(second, first);

    // The frame that a landing mints, against the one that another world builds from its id.
    const char *id = text_at(SPAWN(place, "'surface': {'body': 'Mars', 'latitude_deg': %.17g, 'longitude_deg': %.17g}",
                                   ep_degrees(latitude), ep_degrees(longitude)),
                             "id");
    const char *frame = frame_of(place, id);
    const char *minted = printed(call(place, "frame.get", "'frame': '%s'", frame));
    call(place, "entity.remove", "'entity': '%s'", id);
    EXPECT_TEXT(printed(call(place, "frame.get", "'frame': '%s'", frame)), minted);
    EXPECT_TEXT(text_at(parsed(minted), "id"), frame);
}

Test(sites, formatting_and_parsing_is_idempotent_and_fixes_the_frame_bit_for_bit)
{
    static const double LATITUDES[] = {-1e-9, 0, 1e-9, EP_PI / 2, -EP_PI / 2, EP_PI / 2 - 6e-7, 0.3500005};
    static const double LONGITUDES[] = {
        -1e-9, 0, EP_PI, -EP_PI, EP_PI - 1e-9, 1e-9 - EP_PI, EP_PI - 4e-7, 4e-7 - EP_PI, EP_PI + 1e-6};
    test_world *place = open_bundled("sol");
    for (size_t i = 0; i < EP_COUNT(LATITUDES) * EP_COUNT(LONGITUDES); i++) {
        expect_id_fixes_frame(place, LATITUDES[i / EP_COUNT(LONGITUDES)], LONGITUDES[i % EP_COUNT(LONGITUDES)]);
    }
    ep_random random = {.seed = 1};
    for (int i = 0; i < 1000; i++) {
        double latitude = between(&random, -EP_PI / 2, EP_PI / 2);
        expect_id_fixes_frame(place, latitude, between(&random, -EP_PI, EP_PI));
    }
}

Test(sites, zero_the_poles_and_the_date_line_each_have_one_spelling)
{
    test_world *place = open_bundled("sol");
    EXPECT_TEXT(spelling_of(place, "-0.000000001,-0.0"), "0.000000,0.000000");
    EXPECT_TEXT(spelling_of(place, "1.5707963,2"), "1.570796,0.000000");
    EXPECT_TEXT(spelling_of(place, "-1.570796,-1"), "-1.570796,0.000000");
    EXPECT_TEXT(spelling_of(place, "0.5,-3.141593"), "0.500000,3.141593");
    EXPECT_CONTAINS(refusal(place, "frame.get", "'frame': 'sf:g:milky-way/s:SOL/b:2@1.6,0'"), "unknown_frame");
    EXPECT_CONTAINS(refusal(place, "frame.get", "'frame': 'sf:g:milky-way/s:SOL/b:4@0,0'"), "unknown_frame");
}

/// East is the way that the ground moves, and south is away from the pole.
Test(sites, east_is_east_on_a_tilted_body_at_any_latitude)
{
    test_world *place = open_test_world(TERRA_WITH(
        "'orbit': {'semi_major_axis': 3.844e8}, 'rotation_period': 1e5, 'tilt_deg': 60, 'tilt_node_deg': 90"));
    ep_vec3 pole = vec(sqrt(0.75), 0.5, 0);
    run_to(place, 12345);
    cJSON *luna = call(place, "frame.get", "'frame': 'Luna'");
    for (int latitude = -80; latitude <= 80; latitude += 32) {
        in_case("latitude %d", latitude);
        const char *id = text_at(
            SPAWN(place, "'surface': {'body': 'Luna', 'latitude_deg': %d, 'longitude_deg': 140}", latitude), "id");
        ep_pose seen = {.orientation = EP_IDENTITY};
        ep_error error;
        EXPECT(ep_world_reframe(place->world, &seen, frame_of(place, id), "Terra", (ep_instant){tick_at(place, 12345)},
                                &error));
        ep_vec3 up = ep_unit(ep_sub(seen.position, vector_at(luna, "position")));
        EXPECT_NEAR(ep_dot(up, pole), sin(ep_radians(latitude)), 1e-6);
        EXPECT_VECTOR(ep_rotate(seen.orientation, EP_UP), up, 1e-9);
        EXPECT_VECTOR(ep_rotate(seen.orientation, EP_RIGHT), ep_unit(ep_cross(pole, up)), 1e-9);
        EXPECT_VECTOR(ep_rotate(seen.orientation, EP_RIGHT),
                      ep_unit(ep_sub(seen.velocity, vector_at(luna, "velocity"))), 1e-9);
        EXPECT(ep_dot(ep_rotate(seen.orientation, EP_FORWARD), pole) > 0);
    }
}
