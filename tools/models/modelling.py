"""Making and exporting Blender objects. Coordinates are given in Epicycle's axes: +Y is up and -Z is forward."""
import math
import os
import sys

import bpy


def in_blender(point):
    x, y, z = point
    return (x, -z, y)


def clear():
    bpy.ops.wm.read_factory_settings(use_empty=True)


def add(name, shape=None, at=(0, 0, 0), yaw_deg=0, scale=(1, 1, 1), parent=None, epicycle=None):
    """Adds an object. A shape is a list of faces, each a list of points. Without one, the object is an empty."""
    mesh = None
    if shape is not None:
        indices = {}
        faces = [[indices.setdefault(in_blender(point), len(indices)) for point in face] for face in shape]
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(list(indices), [], faces)
    thing = bpy.data.objects.new(name, mesh)
    thing.location = in_blender(at)
    thing.rotation_euler = (0, 0, math.radians(yaw_deg))
    thing.scale = (scale[0], scale[2], scale[1])
    thing.parent = parent
    if epicycle is not None:
        thing["epicycle"] = epicycle
    bpy.context.scene.collection.objects.link(thing)
    return thing


def export():
    """Writes the file that is named last on the command line, in the format that its ending names."""
    path = os.path.abspath(sys.argv[-1])
    ending = os.path.splitext(path)[1]
    if ending in (".glb", ".gltf"):
        bpy.ops.export_scene.gltf(filepath=path, export_format="GLB" if ending == ".glb" else "GLTF_SEPARATE",
                                  export_extras=True, export_normals=False, export_texcoords=False)
    elif ending == ".fbx":
        bpy.ops.export_scene.fbx(filepath=path, use_custom_props=True)
    elif ending == ".obj":
        bpy.ops.wm.obj_export(filepath=path)
    else:
        sys.exit("End the command with: -- FILE, where FILE ends in .glb, .gltf, .fbx or .obj")
