"""Builds a closed ship of three decks, with stairs, a lift and doors.

    blender --background --python tools/models/three_decks.py -- tests/import/three_decks.glb

The cabin runs from -6 to 6 in X and from -18 to 18 in Z, and the floors are at Y = -4.5, -1.5 and 1.5.
Decks and walls are cut into small tiles, so that there are many triangles wherever anyone stands.
"""
import json
import os
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(__file__))
from modelling import add, clear, export  # noqa: E402
from solids import box, circle, loft  # noqa: E402

X, Y, Z = range(3)
LOWER, MIDDLE, UPPER, CEILING = -4.5, -1.5, 1.5, 4.5
THICKNESS = 0.2
STEPS = 16

# Holes, as the least and greatest corners of boxes.
SHAFT = ((-1.5, -5, 9), (1.5, 5, 12))
PORT_STAIRWELL = ((-6, -5, 0), (-4, 5, 6))
STARBOARD_STAIRWELL = ((4, -5, 0), (6, 5, 6))
AIRLOCK = ((6, MIDDLE, -4.5), (6.2, MIDDLE + 2.25, -3))

CLASS = {
    "mass": 120000, "propellant": 60000, "exhaust_velocity": 100000, "thrust": [1200000, 3600000, 5400000],
    "torque": [20000000, 20000000, 5000000], "drag_area": 60, "landing_speed": 6, "crash_speed": 25,
}


def slab(low, high, across, tile, holes=()):
    """A closed plate whose thickness is along the axis `across`, in tiles of about the size `tile`."""
    u, v = (across + 1) % 3, (across + 2) % 3
    columns, rows = (round((high[axis] - low[axis]) / tile[axis]) for axis in (u, v))

    def point(column, row, depth):
        place = [depth] * 3
        place[u] = round(low[u] + (high[u] - low[u]) * column / columns, 4)
        place[v] = round(low[v] + (high[v] - low[v]) * row / rows, 4)
        return tuple(place)

    def is_solid(column, row):
        middle = point(column + 0.5, row + 0.5, 0)
        in_hole = any(all(least[axis] < middle[axis] < most[axis] for axis in (u, v)) for least, most in holes)
        return 0 <= column < columns and 0 <= row < rows and not in_hole

    faces = []
    for i, j in ((i, j) for i in range(columns) for j in range(rows) if is_solid(i, j)):
        corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]
        *sides, under, over = loft(*([point(*corner, end[across]) for corner in corners] for end in (low, high)))
        neighbours = [(i - 1, j), (i, j - 1), (i + 1, j), (i, j + 1)]
        faces += [under, over] + [side for side, neighbour in zip(sides, neighbours) if not is_solid(*neighbour)]
    return faces


def stairs(left, right, floor, foot, head):
    """A flight that rises one deck between Z = `foot` and Z = `head`."""
    rise, tread = (MIDDLE - LOWER) / STEPS, (head - foot) / STEPS
    profile = [(floor + rise * (step + up), foot + tread * step) for step in range(STEPS) for up in (0, 1)]
    profile += [(floor + rise * STEPS, head), (floor, head)]
    if head < foot:
        profile.reverse()
    return loft(*([(x, y, z) for y, z in profile] for x in (left, right)))


def build_hull():
    decks = {"Lower": (LOWER, [SHAFT]), "Middle": (MIDDLE, [SHAFT, PORT_STAIRWELL]),
             "Upper": (UPPER, [SHAFT, STARBOARD_STAIRWELL]), "Roof": (CEILING + THICKNESS, [])}
    for name, (top, holes) in decks.items():
        add(f"{name}-col", slab((-6, top - THICKNESS, -18), (6, top, 18), Y, (0.5, 0, 0.75), holes))
    add("Sump-convcol", box((-2, LOWER - 0.4, 8.5), (2, LOWER - THICKNESS, 12.5)))
    tile = (0.75, 0.75, 0.75)
    add("PortWall-col", slab((-6.2, LOWER, -18), (-6, CEILING, 18), X, tile))
    add("StarboardWall-col", slab((6, LOWER, -18), (6.2, CEILING, 18), X, tile, [AIRLOCK]))
    add("ForeWall-col", slab((-6, LOWER, -18.2), (6, CEILING, -18), Z, tile))
    add("AftWall-col", slab((-6, LOWER, 18), (6, CEILING, 18.2), Z, tile))
    tip, root = ([(-x, -y, z), (x, -y, z), (x, y, z), (-x, y, z)] for x, y, z in ((3, 1.5, -20), (6, 4.5, -18.2)))
    add("Nose-convcol", loft(tip, root))
    nozzle = loft(*([(x, y, z) for x, y in circle(radius, 16)] for radius, z in ((1, 0), (1.8, 1.8))))
    leg = box((-0.4, -0.8, -0.4), (0.4, 0, 0.4))
    for side in (-1, 1):
        add("Nozzle-convcol", nozzle, at=(3 * side, 0, 18.2))
        for z in (-14, 14):
            add("UBX_Leg", leg, at=(5 * side, LOWER - THICKNESS, z))


def build_cabin():
    add("PortStairs-col", stairs(-6, -4, LOWER, foot=6, head=0))
    add("StarboardStairs-col", stairs(4, 6, MIDDLE, foot=0, head=6))
    height = MIDDLE - LOWER - THICKNESS
    pillar = loft(*([(x, y, -z) for x, z in circle(0.2, 16)] for y in (0, height)))
    for floor in (LOWER, MIDDLE, UPPER):
        for x, z in ((x, z) for x in (-3, 3) for z in (-13, -6, 15)):
            add("Pillar-col", pillar, at=(x, floor, z), scale=(1, (height + THICKNESS * (floor == UPPER)) / height, 1))
        add("Lamp-nocol", box((-0.2, -0.05, -4), (0.2, 0, 4)), at=(0, floor + height, 0))
    for floor, top in ((LOWER, LOWER + height), (UPPER, CEILING)):
        doorway = ((-1, floor, -10), (1, floor + 2.4, -8))
        tile = (0.5, 0.4 if floor == LOWER else 0.6, 0)
        add("Bulkhead-col", slab((-6, floor, -9.2), (6, top, -9), Z, tile, [doorway]))


def build_parts():
    # The lift's origin is in the middle of its floor, which is flush with the deck at each stop.
    add("PART_lift-convcol", box((-1.49, -0.15, -1.49), (1.49, 0, 1.49)), at=(0, LOWER, 10.5),
        epicycle='{"speed": 1.5}')
    for name, floor in (("lower", LOWER), ("middle", MIDDLE), ("upper", UPPER)):
        add(f"STOP_lift_{name}", at=(0, floor, 10.5))

    door = add("PART_bridge_door-convcol", box((-1.05, 0.01, -0.04), (1.05, 2.45, 0.04)), at=(0, UPPER, -8.95),
               epicycle='{"speed": 2}')
    add("STOP_closed", parent=door)
    add("STOP_open", at=(2.1, 0, 0), parent=door)

    # This one's origin is on its hinge.
    door = add("PART_hold_door-convcol", box((0, 0.01, -0.04), (2.1, 2.45, 0.04)), at=(-1.05, LOWER, -8.95),
               epicycle='{"turn_speed_deg": 90}')
    add("STOP_closed", parent=door)
    add("STOP_open", yaw_deg=-90, parent=door)


def build_markers():
    add("CLASS", epicycle=json.dumps(CLASS))
    add("DOOR_airlock", box(*AIRLOCK))
    add("PORT_airlock", at=(6.2, MIDDLE + 1.125, -3.75), yaw_deg=-90)
    add("PILOT", at=(0, UPPER, -16))
    add("SEAT_navigator", at=(2, UPPER, -15.5))
    for floor in (LOWER, MIDDLE, UPPER):
        add("SPAWN", at=(0, floor, 7))
    add("ZONE_bridge", at=(0, 3, -13.6), scale=(6, 1.5, 4.4))
    add("VOLUME", scale=(6.2, 4.7, 18.2))


clear()
build_hull()
build_cabin()
build_parts()
build_markers()
export()
