"""Builds the demo's two ships, and imports them. The results are committed, so that a build needs neither step.

    python3 tools/models/demo_ships.py build/epicycle proto/worlds/demo

The corvette has a hold with a ramp at its stern, and a lift from the hold's fore end to the bridge. So whoever walks
straight ahead from behind it ends on the lift, and then at the pilot's seat.
"""
import os
import subprocess
import sys

sys.dont_write_bytecode = True
from corvette_fairing import build_fittings, build_shell  # noqa: E402
from glb import Model, light, paint  # noqa: E402
from solids import box, loft, mirrored, rectangle, tube  # noqa: E402

SKIN, TRIM, DARK, METAL = paint("#cfd4da", plates=1.1), paint("#1f6f8f"), paint("#272c33"), paint("#727a84")
DECK, HAZARD, CUSHION = paint("#454d58", plates=1), paint("#e0a81e"), paint("#c85a28")
RUST, SOOT = paint("#a3301f", plates=1.2), paint("#4a4644", plates=1.2)
LAMP, GUIDE, SCREEN, EMBER = light("#fff3dd"), light("#2f93ad"), light("#0b2530"), light("#ff5a2a")

# Heights, the inner and outer faces of the sides, and places along the hull.
GROUND, KEEL, HOLD, BRIDGE, CEILING, ROOF = -4, -3.1, -2.8, 0.2, 3, 3.2
INNER, OUTER = 3.3, 3.5
BOW, SHAFT_FORE, SHAFT_AFT, STERN = -11, -4, -1, 10
# Half the width of the lift, and of the ramp.
SHAFT = 1.5
# The autopilot takes a ship for a box, so the collar reaches out as far as anything does.
COLLAR, COLLAR_FORE, COLLAR_AFT, COLLAR_TOP = 5.5, 1.2, 2.8, BRIDGE + 2.4
SILL, LINTEL = BRIDGE + 0.85, BRIDGE + 2.3
ENGINE_X, ENGINE_Y, ENGINE_END = 4.45, -1.4, 13
LIFT_JETS = [(x, z) for x in (-2.2, 2.2) for z in (-2.5, 7)]

CORVETTE = {
    # Without the fairing's nose and fins, which are not solid.
    "size": [11, 8, 27],
    "mass": 40000, "propellant": 40000, "exhaust_velocity": 100000, "thrust": [600000, 2000000, 2800000],
    "torque": [5000000, 5000000, 2000000], "drag_area": 30, "gear": [4, -GROUND, 7], "landing_speed": 6,
    "crash_speed": 25,
    "weapons": [{"name": "cannon", "position": [0, -0.9, -13.5], "speed": 900, "range": 3000, "interval": 0.2,
                 "arc_deg": 20}],
    "data": {"nozzles": [{"position": [x, ENGINE_Y, ENGINE_END], "radius": 0.9, "direction": [0, 0, 1]}
                         for x in (-ENGINE_X, ENGINE_X)] +
             [{"position": [x, KEEL - 0.2, z], "radius": 0.5, "direction": [0, -1, 0]} for x, z in LIFT_JETS]},
}
RAIDER = {
    "mass": 6000, "thrust": [90000, 90000, 180000], "torque": [400000, 400000, 400000], "crash_speed": 25,
    "weapons": [{"name": "cannon", "position": [0, 0, -7], "speed": 500, "range": 2000, "interval": 0.4,
                 "arc_deg": 45}],
    "data": {"nozzles": [{"position": [0, 0, 7], "radius": 1, "direction": [0, 0, 1]}]},
}


def solid(model, low, high, material=None):
    """A box that collides. Without a material it is unseen, and stands behind what is drawn there."""
    model.add("Plate-convcol" if material else "UBX_Plate", box(low, high), material)


def deck(model, bottom, top, fore):
    """A floor with a hole for the lift."""
    solid(model, (-INNER, bottom, SHAFT_AFT), (INNER, top, STERN), DECK)
    for left, right in ((-INNER, -SHAFT), (SHAFT, INNER)):
        solid(model, (left, bottom, SHAFT_FORE), (right, top, SHAFT_AFT), DECK)
    if fore < SHAFT_FORE:
        solid(model, (-INNER, bottom, fore), (INNER, top, SHAFT_FORE), DECK)


def windows(model, left, right, fore, aft, panes):
    """A wall of the upper deck. Its panes are left out, since the viewer draws nothing transparent."""
    solid(model, (left, BRIDGE, fore), (right, CEILING, aft))
    model.add("Wall", box((left, BRIDGE, fore), (right, SILL, aft)) + box((left, LINTEL, fore), (right, CEILING, aft)),
              SKIN)
    starts = [fore + (aft - fore - 0.3) * i / panes for i in range(panes + 1)]
    model.add("Posts", [face for z in starts for face in box((left, SILL, z), (right, LINTEL, z + 0.3))], DARK)


def build_decks(model):
    deck(model, KEEL + 0.1, HOLD, SHAFT_FORE)
    deck(model, 0, BRIDGE, BOW)
    solid(model, (-OUTER, KEEL, SHAFT_FORE), (OUTER, KEEL + 0.1, STERN + 0.2), DARK)
    solid(model, (-OUTER, CEILING, BOW - 0.2), (OUTER, ROOF, STERN + 0.2), SKIN)
    for left, right in ((-OUTER, -INNER), (INNER, OUTER)):
        solid(model, (left, KEEL + 0.1, SHAFT_FORE), (right, BRIDGE, STERN), SKIN)
        solid(model, (left, 0, BOW), (right, BRIDGE, SHAFT_FORE), SKIN)
    windows(model, -OUTER, -INNER, BOW, STERN, 7)
    windows(model, INNER, OUTER, BOW, COLLAR_FORE, 4)
    windows(model, INNER, OUTER, COLLAR_AFT, STERN, 2)
    solid(model, (INNER, COLLAR_TOP, COLLAR_FORE), (OUTER, CEILING, COLLAR_AFT), SKIN)
    solid(model, (-OUTER, 0, BOW - 0.2), (OUTER, CEILING, BOW))
    model.add("Windscreen", box((-OUTER, 0, BOW - 0.2), (OUTER, BRIDGE + 0.6, BOW)) +
              mirrored(box((2.2, BRIDGE + 0.6, BOW - 0.2), (2.32, CEILING, BOW)) +
                       box((INNER, BRIDGE + 0.6, BOW - 0.2), (OUTER, CEILING, BOW))), DARK)
    for left, right in ((-OUTER, -SHAFT), (SHAFT, OUTER)):
        solid(model, (left, KEEL + 0.1, STERN), (right, CEILING, STERN + 0.2), SKIN)
    solid(model, (-SHAFT, 0, STERN), (SHAFT, CEILING, STERN + 0.2), SKIN)


def build_doors(model):
    solid(model, (-SHAFT, KEEL + 0.1, STERN), (SHAFT, HOLD, STERN + 0.6), DECK)
    model.add("DOOR_ramp", box((-SHAFT, HOLD, STERN), (SHAFT, 0, STERN + 0.2)), METAL, epicycle={"starts_open": True})
    # Its ends are square to its slope, of 5 in 12, so that it is a box.
    slope, thickness = (0, -1.1, 2.64), (0, -0.096, -0.04)
    head = [(x, HOLD + depth * thickness[1], STERN + 0.6 + depth * thickness[2])
            for x, depth in ((-SHAFT, 1), (SHAFT, 1), (SHAFT, 0), (-SHAFT, 0))]
    model.add("OPEN_ramp", loft(head, [tuple(map(sum, zip(point, slope))) for point in head]), METAL)
    model.add("RampFrame", mirrored(box((SHAFT, HOLD, STERN + 0.2), (SHAFT + 0.2, 0.2, STERN + 0.26))) +
              box((-SHAFT, 0, STERN + 0.2), (SHAFT, 0.2, STERN + 0.26)), HAZARD)

    for bottom, top in ((0, BRIDGE), (COLLAR_TOP, COLLAR_TOP + 0.2)):
        solid(model, (OUTER, bottom, COLLAR_FORE - 0.2), (COLLAR, top, COLLAR_AFT + 0.2), METAL)
    for fore in (COLLAR_FORE - 0.2, COLLAR_AFT):
        solid(model, (OUTER, BRIDGE, fore), (COLLAR, COLLAR_TOP, fore + 0.2), METAL)
    model.add("DOOR_airlock", box((COLLAR - 0.7, BRIDGE, COLLAR_FORE), (COLLAR - 0.5, COLLAR_TOP, COLLAR_AFT)), HAZARD)
    model.add("PORT_airlock", at=(COLLAR, BRIDGE + 1.2, (COLLAR_FORE + COLLAR_AFT) / 2), yaw_deg=-90)


def build_lift(model):
    middle, half = (SHAFT_FORE + SHAFT_AFT) / 2, SHAFT - 0.01
    lift = model.add("PART_lift-convcol", box((-half, -0.15, -half), (half, 0, half)), HAZARD, at=(0, HOLD, middle),
                     epicycle={"speed": 1.5})
    model.add("Tread-nocol", box((-1.3, 0, -1.3), (1.3, 0.004, 1.3)), DARK, parent=lift)
    model.add("STOP_lift_hold", at=(0, HOLD, middle))
    model.add("STOP_lift_bridge", at=(0, BRIDGE, middle))
    model.add("Rails", mirrored(box((1.2, HOLD, SHAFT_FORE), (1.3, 0, SHAFT_FORE + 0.008))), GUIDE)
    arrow = [(-0.35, -0.75), (0.35, -0.75), (0, -0.3)]
    model.add("Arrow", loft(*([(x, y, z) for x, y in arrow] for z in (SHAFT_FORE, SHAFT_FORE + 0.008))), GUIDE)


def build_seat(model, name, x, z):
    seat = model.add(name, at=(x, BRIDGE, z))
    model.add("Frame", box((-0.15, 0, -0.1), (0.15, 0.32, 0.2)) + box((-0.3, 0.34, 0.33), (0.3, 1.1, 0.38)) +
              mirrored(box((0.3, 0.59, -0.17), (0.37, 0.65, 0.33))), DARK, parent=seat)
    model.add("Cushions", box((-0.29, 0.32, -0.28), (0.29, 0.44, 0.28)) + box((-0.27, 0.44, 0.25), (0.27, 1.1, 0.33)) +
              box((-0.15, 1.12, 0.28), (0.15, 1.32, 0.37)), CUSHION, parent=seat)


def build_furniture(model):
    build_seat(model, "PILOT", 0, -9)
    build_seat(model, "SEAT_left", -2.2, -7)
    build_seat(model, "SEAT_right", 2.2, -7)
    model.add("Desk-convcol", loft(rectangle(-1.4, 1.4, BRIDGE, BRIDGE + 0.75, BOW),
                                   rectangle(-1.4, 1.4, BRIDGE, BRIDGE + 0.5, BOW + 0.8)), DARK)

    def on_desk(left, right, fore, aft, proud):
        return loft(*(rectangle(left, right, BRIDGE + 0.4, BRIDGE + 0.75 - z * 0.25 / 0.8 + proud, BOW + z)
                      for z in (fore, aft)))
    columns = (-1.2, -0.35, 0.5)
    model.add("Screens", [face for x in columns for face in on_desk(x, x + 0.7, 0.12, 0.68, 0.005)], SCREEN)
    model.add("Readings", [face for i, x in enumerate(columns) for row in range(3) for face in
                           on_desk(x + 0.08, x + 0.3 + 0.15 * ((i + row) % 3), 0.22 + 0.15 * row, 0.25 + 0.15 * row,
                                   0.01)], GUIDE)
    for floor, ceiling, fore in ((HOLD, 0, 0), (BRIDGE, CEILING, -9)):
        model.add("Lamps", mirrored([face for z in range(fore, STERN - 1, 3) for face in
                                     box((1.7, ceiling - 0.05, z), (1.95, ceiling, z + 2))]), LAMP)
        model.add("Guides", mirrored([face for z in range(0, STERN) for face in
                                      box((1.2, floor, z), (1.25, floor + 0.01, z + 0.5))]), GUIDE)
        model.add("SPAWN", at=(0, floor, 5))
    model.add("Ribs", mirrored([face for z in range(-1, STERN, 3) for face in
                                box((INNER - 0.12, HOLD, z), (INNER, 0, z + 0.25))]), METAL)
    for left, z, height in ((-3.1, 5.6, 1.2), (-3.1, 3.2, 1.9), (2, 6.2, 0.9), (2, 0.2, 1.5)):
        solid(model, (left, HOLD, z), (left + 1.1, HOLD + height, z + 1.5), TRIM)


def build_airframe(model):
    chin = rectangle(-OUTER, OUTER, -1.3, 0, BOW - 0.2)
    model.add("Chin-convcol", loft(chin, rectangle(-OUTER, OUTER, KEEL, 0, SHAFT_FORE)), SKIN)
    model.add("Nose-convcol", loft(rectangle(-1.5, 1.5, -0.6, -0.2, -13.5),
                                   rectangle(-OUTER, OUTER, -1.3, BRIDGE + 0.6, BOW - 0.2)), TRIM)
    model.add("Cannon", tube(0, -0.9, (-13.5, 0.12), (-12.4, 0.12), (-12.3, 0.3), (-10.5, 0.3)), DARK)
    build_shell(model)
    build_fittings(model, ENGINE_X, ENGINE_Y)
    for x in (-ENGINE_X, ENGINE_X):
        model.add("Nacelle-convcol", tube(x, ENGINE_Y, (-2.5, 0.35), (0.5, 1), (10.5, 1), (11.3, 0.7)), SKIN)
        model.add("Nozzle", tube(x, ENGINE_Y, (11.3, 0.5), (ENGINE_END, 0.95), sides=24), DARK)
    for x, z in LIFT_JETS:
        model.add("Jet", box((x - 0.5, KEEL - 0.2, z - 0.5), (x + 0.5, KEEL, z + 0.5)), METAL)
    for z, hip in ((-7, 3.1), (7, 4.2)):
        strut = [(3.85, GROUND), (4.15, GROUND), (hip + 0.4, -2), (hip, -2)]
        leg = loft(*([(x, y, end) for x, y in strut] for end in (z - 0.15, z + 0.15)))
        model.add("Legs", mirrored(leg + box((3.5, GROUND, z - 0.7), (4.5, GROUND + 0.15, z + 0.7))), DARK)


def corvette():
    model = Model()
    for build in (build_decks, build_doors, build_lift, build_furniture, build_airframe):
        build(model)
    model.add("VOLUME", box((-OUTER, KEEL, SHAFT_FORE), (OUTER, ROOF, STERN + 0.2)))
    model.add("VOLUME", box((-OUTER, 0, BOW), (OUTER, ROOF, SHAFT_FORE)))
    model.add("VOLUME", box((INNER, 0, COLLAR_FORE), (COLLAR, COLLAR_TOP, COLLAR_AFT)))
    model.add("CLASS", epicycle=CORVETTE)
    return model


def raider():
    model = Model()
    waist = rectangle(-1.7, 1.7, -1.3, 1.3, 2)
    model.add("Prow-convcol", loft(rectangle(-0.3, 0.3, -0.15, 0.15, -7), waist), RUST)
    model.add("Stern-convcol", loft(waist, rectangle(-1.2, 1.2, -1, 1, 5.5)), SOOT)
    model.add("Nozzle", tube(0, 0, (5.5, 0.6), (7, 1.05)), METAL)
    model.add("Canopy", loft(rectangle(-0.3, 0.3, 0.4, 0.6, -3.8), rectangle(-0.8, 0.8, 0.9, 1.5, 0)), EMBER)
    wing = mirrored(loft(rectangle(6.2, 7, -0.1, 0.1, -2), rectangle(1.2, 5, -0.25, 0.25, 4.5)))
    blade = mirrored(loft(rectangle(6.9, 7.1, -0.3, 0.3, -5), rectangle(6.2, 6.5, -2.4, 2.4, 1.5)))
    for name, pair, material in (("Wing-convcol", wing, SOOT), ("Blade-convcol", blade, RUST)):
        model.add(name, pair[:len(pair) // 2], material)
        model.add(name, pair[len(pair) // 2:], material)
    model.add("Lights", mirrored(box((6.8, -0.25, -5.3), (7.2, 0.25, -5))), EMBER)
    model.add("CLASS", epicycle=RAIDER)
    return model


def main(program, folder):
    for name, model in (("corvette", corvette()), ("raider", raider())):
        path = os.path.join(folder, name)
        model.write(path + ".glb")
        keys = f'{{"model": "bundled/{name}.glb"}}'
        text = subprocess.check_output([program, "import", path + ".glb", "--name", name, "--set", keys])
        with open(path + ".json", "wb") as file:
            file.write(text)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
