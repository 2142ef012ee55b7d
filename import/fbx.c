#include "import/fbx.h"

#include "sim/base/error.h"

static const struct aiMetadataEntry *entry_of(const struct aiMetadata *metadata, const char *key)
{
    for (unsigned i = 0; metadata != NULL && i < metadata->mNumProperties; i++) {
        if (strcmp(metadata->mKeys[i].data, key) == 0) {
            return &metadata->mValues[i];
        }
    }
    return NULL;
}

static double number_of(const struct aiScene *scene, const char *key, double fallback)
{
    const struct aiMetadataEntry *entry = entry_of(scene->mMetaData, key);
    switch (entry != NULL ? entry->mType : AI_META_MAX) {
    case AI_INT32:
        return *(const int32_t *)entry->mData;
    case AI_FLOAT:
        return *(const float *)entry->mData;
    case AI_DOUBLE:
        return *(const double *)entry->mData;
    default:
        return fallback;
    }
}

static ep_vec3 axis_of(const struct aiScene *scene, const char *key, const char *sign_key, int fallback)
{
    double axis = number_of(scene, key, fallback);
    return ep_scale((ep_vec3){axis == 0, axis == 1, axis == 2}, number_of(scene, sign_key, 1) < 0 ? -1 : 1);
}

bool ep_fbx_transform(const struct aiScene *scene, ep_affine *transform, ep_error *error)
{
    ep_vec3 right = axis_of(scene, "CoordAxis", "CoordAxisSign", 0);
    ep_vec3 up = axis_of(scene, "UpAxis", "UpAxisSign", 1);
    ep_vec3 back = axis_of(scene, "FrontAxis", "FrontAxisSign", 2);
    double centimetres = number_of(scene, "UnitScaleFactor", 1);
    *transform = ep_affine_onto_axes(right, up, back, centimetres / 100);
    return (centimetres > 0 && ep_dot(ep_cross(right, up), back) != 0) ||
           EP_INVALID(error, "", "it is damaged: its unit or its axes make no sense");
}

const char *ep_fbx_property(const struct aiNode *node)
{
    const struct aiMetadataEntry *entry = entry_of(node->mMetaData, "epicycle");
    return entry != NULL && entry->mType == AI_AISTRING ? ((const struct aiString *)entry->mData)->data : NULL;
}
