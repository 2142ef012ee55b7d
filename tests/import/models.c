#include "tests/import/models.h"

static void write_meshes(void)
{
    static const struct {
        float cube[8][3], triangle[3][3];
        uint16_t faces[36];
    } MESHES = {
        .cube = {{-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1}, {-1, -1, 1}, {1, -1, 1}, {-1, 1, 1}, {1, 1, 1}},
        .triangle = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
        .faces = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                  2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5},
    };
    write_bytes("model.bin", &MESHES, sizeof MESHES);
}

void write_gltf_scene(const char *scene, const char *nodes)
{
    write_meshes();
    write_file(
        "model.gltf",
        json_text("{'asset': {'version': '2.0'}, 'scene': 0, 'scenes': [{%s}], 'nodes': [%s],\n"
                  "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 2, 'material': 0}]},\n"
                  "  {'primitives': [{'attributes': {'POSITION': 1}}]}],\n"
                  "'materials': [{'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}}],\n"
                  "'textures': [{'source': 0}], 'images': [{'uri': 'missing.png'}],\n"
                  "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 8, 'type': 'VEC3'},\n"
                  "  {'bufferView': 0, 'byteOffset': 96, 'componentType': 5126, 'count': 3, 'type': 'VEC3'},\n"
                  "  {'bufferView': 0, 'byteOffset': 132, 'componentType': 5123, 'count': 36, 'type': 'SCALAR'}],\n"
                  "'bufferViews': [{'buffer': 0, 'byteLength': 204}],\n"
                  "'buffers': [{'uri': 'model.bin', 'byteLength': 204}]}",
                  scene, nodes));
}

void write_gltf(const char *nodes)
{
    const char *indices = "0";
    int count = cJSON_GetArraySize(parsed(json_text("[%s]", nodes)));
    for (int i = 1; i < count; i++) {
        indices = text("%s, %d", indices, i);
    }
    write_gltf_scene(text("'nodes': [%s]", indices), nodes);
}

const char *obj_box(const char *name, ep_vec3 low, ep_vec3 high)
{
    const char *lines = text("o %s\n", name);
    for (int i = 0; i < 8; i++) {
        lines = text("%sv %g %g %g\n", lines, i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z);
    }
    return text("%sf -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n", lines);
}

cJSON *imported(const char *arguments)
{
    const char *class = output_of("epicycle import --name thing %s", arguments);
    write_file("world.json", text("{\"classes\": [%s]}", class));
    output_of("epicycle check world.json");
    return parsed(class);
}

const char *notes_of(const char *arguments)
{
    return output_of("epicycle import --name thing %s 2>&1 >/dev/null", arguments);
}
