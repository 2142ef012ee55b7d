#include "sim/universe/site.h"

#include "sim/base/text.h"
#include "sim/math/quaternion.h"

enum {
    PER_RADIAN = 1000000,
    POLE = 1570796,
    DATE_LINE = 3141593
};

static ep_site canonical(int32_t latitude, int32_t longitude)
{
    if (abs(latitude) == POLE) {
        return (ep_site){.latitude = latitude, .longitude = 0};
    }
    return (ep_site){.latitude = latitude, .longitude = longitude == -DATE_LINE ? DATE_LINE : longitude};
}

static int32_t quantised(double radians, int32_t limit)
{
    return (int32_t)ep_clamp(floor(radians * PER_RADIAN + 0.5), -limit, limit);
}

ep_site ep_site_at(double latitude, double longitude)
{
    if (fabs(longitude) * PER_RADIAN >= DATE_LINE + 0.5) {
        longitude -= EP_TAU * floor(longitude / EP_TAU + 0.5);
    }
    return canonical(quantised(latitude, POLE), quantised(longitude, DATE_LINE));
}

ep_site ep_site_beneath(ep_vec3 position)
{
    double from_axis = sqrt(position.x * position.x + position.z * position.z);
    return ep_site_at(ep_atan2(position.y, from_axis), ep_atan2(-position.z, position.x));
}

void ep_site_format(ep_site site, char text[EP_SITE_TEXT_SIZE])
{
    int north = abs(site.latitude);
    int east = abs(site.longitude);
    ep_format(text, EP_SITE_TEXT_SIZE, "%s%d.%06d,%s%d.%06d", site.latitude < 0 ? "-" : "", north / PER_RADIAN,
              north % PER_RADIAN, site.longitude < 0 ? "-" : "", east / PER_RADIAN, east % PER_RADIAN);
}

/// Reads a decimal with one digit before its point, returning the text after it, or NULL.
static const char *parse_angle(const char *text, double *radians)
{
    double sign = *text == '-' ? -1 : 1;
    text += sign < 0;
    if (!ep_is_digit(*text)) {
        return NULL;
    }
    double digits = *text++ - '0';
    double divisor = 1;
    if (*text == '.') {
        for (text++; ep_is_digit(*text); text++) {
            if (divisor < 1e14) {
                digits = 10 * digits + (*text - '0');
                divisor *= 10;
            }
        }
    }
    *radians = sign * digits / divisor;
    return text;
}

bool ep_site_parse(const char *text, ep_site *site)
{
    double latitude = 0;
    double longitude = 0;
    text = parse_angle(text, &latitude);
    text = text != NULL && *text == ',' ? parse_angle(text + 1, &longitude) : NULL;
    *site = ep_site_at(latitude, longitude);
    return text != NULL && *text == '\0' && fabs(latitude) * PER_RADIAN <= POLE + 1;
}

ep_pose ep_site_pose(ep_site site, const ep_terrain *terrain)
{
    ep_sincos latitude = ep_sincos_of((double)site.latitude / PER_RADIAN);
    ep_sincos longitude = ep_sincos_of((double)site.longitude / PER_RADIAN);
    ep_vec3 up = ep_direction_at(latitude, longitude);
    ep_vec3 east = {-longitude.sin, 0, -longitude.cos};
    return (ep_pose){.position = ep_scale(up, terrain->def->radius + ep_terrain_height(terrain, up)),
                     .orientation = ep_quat_from_axes(up, ep_cross(east, up))};
}
