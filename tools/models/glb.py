"""Writing a model as a binary glTF file, with nothing but Python."""
import json
import math
import struct

FLOAT, UNSIGNED_SHORT = 5126, 5123


def linear(colour):
    """The linear light, which glTF takes, of a colour such as "#e2622b"."""
    shares = (int(colour[i:i + 2], 16) / 255 for i in (1, 3, 5))
    return [round(c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4, 4) for c in shares]


def paint(colour, plates=None):
    """`plates` has the viewer draw seams on it, so many metres apart."""
    extras = {"extras": {"plates": plates}} if plates else {}
    return {"pbrMetallicRoughness": {"baseColorFactor": linear(colour) + [1], "metallicFactor": 0}, **extras}


def light(colour):
    return {**paint(colour), "emissiveFactor": linear(colour)}


class Model:
    def __init__(self):
        self.lists = {key: [] for key in ("nodes", "meshes", "materials", "accessors", "bufferViews")}
        self.roots = []
        self.binary = b""

    def add(self, name, shape=None, material=None, at=(0, 0, 0), yaw_deg=0, parent=None, epicycle=None):
        """Adds a node, and returns it. Without a shape it is an empty."""
        node = {"name": name, "translation": at}
        if yaw_deg:
            half = math.radians(yaw_deg) / 2
            node["rotation"] = [0, round(math.sin(half), 7), 0, round(math.cos(half), 7)]
        if shape is not None:
            node["mesh"] = self._append("meshes", {"primitives": [self._primitive(shape, material)]})
        if epicycle is not None:
            node["extras"] = {"epicycle": epicycle}
        (self.roots if parent is None else parent.setdefault("children", [])).append(self._append("nodes", node))
        return node

    def write(self, path):
        outline = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": self.roots}],
                   "buffers": [{"byteLength": len(self.binary)}], **self.lists}
        text = json.dumps(outline, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        with open(path, "wb") as file:
            file.write(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)

    def _append(self, key, item):
        self.lists[key].append(item)
        return len(self.lists[key]) - 1

    def _accessor(self, data, **description):
        view = self._append("bufferViews", {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)})
        self.binary += data + bytes(-len(data) % 4)
        return self._append("accessors", {"bufferView": view, **description})

    def _primitive(self, shape, material):
        """It has no normals, so it is shaded flat. Faces are convex, and are cut into fans."""
        points = {}
        faces = [[points.setdefault(tuple(round(c, 4) + 0.0 for c in point), len(points)) for point in face]
                 for face in shape]
        corners = [corner for face in faces for i in range(2, len(face)) for corner in (face[0], face[i - 1], face[i])]
        axes = list(zip(*points))
        positions = self._accessor(b"".join(struct.pack("<3f", *point) for point in points), type="VEC3",
                                   componentType=FLOAT, count=len(points), min=list(map(min, axes)),
                                   max=list(map(max, axes)))
        indices = self._accessor(struct.pack(f"<{len(corners)}H", *corners), type="SCALAR",
                                 componentType=UNSIGNED_SHORT, count=len(corners))
        primitive = {"attributes": {"POSITION": positions}, "indices": indices}
        if material is not None:
            known = self.lists["materials"]
            primitive["material"] = known.index(material) if material in known else self._append("materials", material)
        return primitive
