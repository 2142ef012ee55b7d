#include "proto/client/members.h"

#include "sim/base/text.h"

static double number_of(const cJSON *json)
{
    return json != NULL && ep_json_is_number(json) ? json->valuedouble : 0;
}

double ep_number_in(const cJSON *object, const char *key)
{
    return number_of(ep_json_get(object, key));
}

ep_vec3 ep_vector_in(const cJSON *object, const char *key)
{
    const cJSON *list = ep_json_get(object, key);
    return (ep_vec3){number_of(cJSON_GetArrayItem(list, 0)), number_of(cJSON_GetArrayItem(list, 1)),
                     number_of(cJSON_GetArrayItem(list, 2))};
}

ep_quat ep_quaternion_in(const cJSON *object, const char *key)
{
    const cJSON *turn = ep_json_get(object, key);
    return (ep_quat){ep_number_in(turn, "w"), ep_number_in(turn, "x"), ep_number_in(turn, "y"),
                     ep_number_in(turn, "z")};
}

ep_id ep_id_in(const cJSON *object, const char *key)
{
    ep_id id;
    const char *text = ep_json_get_text(object, key);
    return text != NULL && ep_parse_id(text, &id) ? id : 0;
}
