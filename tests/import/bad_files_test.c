// Files and options that the importer refuses, and what it says.
#include "tests/import/models.h"

TestSuite(import_faults, .init = enter_sandbox);

#define SAMPLES "'" SOURCE_ROOT "/tests/import'"

static void expect_refusal(const char *model, const char *part)
{
    expect_failure(1, text("epicycle import %s --name ship", model), part);
}

Test(import_faults, a_broken_empty_or_huge_file_gets_its_cause)
{
    const char *const cases[][3] = {
        {"a.glb", "true", "a.glb: cannot read it: No such file"},
        {"b.glb", "mkdir b.glb", "it is not a file"},
        {"c.glb", "touch c.glb", "the file is empty"},
        {"d.glb", "truncate -s 300M d.glb", "it is 300 MiB, and the limit is 256"},
        {"e.glb", "head -c 5000 " SAMPLES "/three_decks.glb > e.glb", "cut short: it has 5000 of its"},
        {"f.glb", "echo hello > f.glb", "it is no GLB file"},
        {"g.glb", "echo version https://git-lfs.github.com/spec/v1 > g.glb", "Git LFS pointer"},
        {"h.blend", "echo BLENDER > h.blend", "must end in .gltf, .glb, .obj or .fbx"},
        {"i.gltf", "printf '{\\n\"asset\": ' > i.gltf", "its JSON is damaged on line 2"},
        {"j.gltf", "echo '{\"asset\": {\"version\": \"1.0\"}}' > j.gltf", "it is not glTF 2"},
        {"k.gltf", "echo '{\"asset\": {\"version\": \"2.0\"}}' > k.gltf", "its scene is empty"},
        {"l.fbx", "head -c 9000 " SAMPLES "/sampler.fbx > l.fbx", "it is damaged"},
        {"m.obj", "printf 'v 0 0 0\\nv 1 0 0\\nv 0 1 0\\nf 1 2 9\\n' > m.obj", "index out of range"},
        {"n.obj", "printf 'v 0 0 0\\nv 1 0 0\\nv 0 1 0\\nl 1 2\\n' > n.obj", "it has no triangles"},
        {"o.obj", "printf 'v 0 0 0\\nv 1 0 0\\nv 0 nan 0\\nf 1 2 3\\n' > o.obj", "not a number"},
        {"p.obj", "printf 'v 0 0 0\\nv 1 0 0\\nv 2 0 0\\nf 1 2 3\\n' > p.obj", "nothing in it collides"},
        {"q.obj", "{ seq -f 'v %g 0 0' 2000; echo f $(seq 2000); } > q.obj", "a face has 2000 corners"},
    };
    for (size_t i = 0; i < EP_COUNT(cases); i++) {
        output_of("%s", cases[i][1]);
        expect_refusal(cases[i][0], cases[i][2]);
    }
}

Test(import_faults, a_gltf_file_that_contradicts_itself_gets_its_cause)
{
    const char *const cases[][2] = {
        {".nodes[0].children = [0]", "nodes[0] has two parents, or is inside itself"},
        {".nodes[0].children = [7]", "a node that is not there"},
        {".nodes = [range(300) | {children: [. + 1]}] + [{}]", "nested more than 256 deep"},
        {".buffers[0].uri = \"lost.bin\"", "\"lost.bin\", which is not beside it"},
        {".buffers[0].byteLength = 999", "\"model.bin\", which is cut short"},
        {".accessors[0].count = 7", "a face names a vertex that is not there"},
        {".nodes[0].mesh = 9", "it is damaged"},
        {".extensionsRequired = [\"KHR_draco_mesh_compression\"]", "packed with KHR_draco_mesh_compression"},
    };
    write_gltf(FLOOR);
    for (size_t i = 0; i < EP_COUNT(cases); i++) {
        output_of("jq '%s' model.gltf > bad.gltf", cases[i][0]);
        expect_refusal("bad.gltf", cases[i][1]);
    }
}

Test(import_faults, a_model_in_centimetres_is_refused_until_a_scale_is_given)
{
    write_file("model.obj", obj_box("Hull", vec(-600, -300, -2000), vec(600, 300, 2000)));
    expect_refusal("model.obj", "a hull 4000 m across is probably in centimetres; give --scale 0.01");
    EXPECT_JSON(imported("model.obj --scale 0.01"), "size", "[12, 6, 40]");
    EXPECT_JSON(imported("model.obj --scale 1"), "size", "[1200, 600, 4000]");
    expect_refusal("model.obj --scale 10", "it reaches 20000 m from its origin");
    write_file("model.obj", obj_box("Crate", vec(-25, -25, -25), vec(25, 25, 25)));
    expect_refusal("model.obj --kind prop", "probably in centimetres");
}

Test(import_faults, too_many_triangles_are_blamed_on_the_largest_mesh)
{
    output_of("awk 'BEGIN { print \"o Carpet\"; for (i = 0; i < 226 * 226; i++) print \"v\", i %% 226, 0, int(i / 226);"
              "for (i = 1; i <= 226 * 225; i++) if (i %% 226) print \"f\", i, i + 1, i + 227, i + 226 }' > model.obj");
    expect_refusal("model.obj", "101250 triangles collide, and the limit is 100000; \"Carpet\" has 101250");
}

Test(import_faults, wrong_usage_exits_with_2)
{
    expect_failure(2, "epicycle import", "MODEL is missing");
    expect_failure(2, "epicycle import a.glb", "--name is missing");
    expect_failure(2, "epicycle import a.glb --name a --kind boat", "--kind: it must be one of hull, structure, prop");
    expect_failure(2, "epicycle import a.glb --name a --scale -1", "--scale: it must be a number");
    expect_failure(2, "epicycle import a.glb --name a --forward y", "at right angles to --up");
    expect_failure(2, "epicycle import a.glb --name a --set 5", "--set: expected an object");
}

Test(import_faults, the_importer_is_found_on_the_path_or_said_to_be_missing)
{
    write_gltf(FLOOR);
    output_of("cp '%s' alone && ./alone import model.gltf --name raft", PROGRAM);
    expect_failure(1, "PATH=. ./alone import model.gltf --name raft", "install libassimp-dev and libqhull-dev");
}

Test(import_faults, the_server_links_neither_library)
{
    EXPECT_TEXT(output_of("ldd '%s' | awk '/assimp|qhull/'", PROGRAM), "");
}
