"""The corvette's outer shape. It is only drawn: what collides is the cabin inside it.

Its faces are seen from outside alone, so the crew look out through it.
"""
from glb import light, paint
from solids import box, loft, mirrored, rectangle, tube

SKIN, TRIM, ARMOUR = paint("#d3d7dc", plates=1.7), paint("#17607f", plates=1.7), paint("#4a525c", plates=1.1)
GLASS, DARK, METAL, MARKING = paint("#0d1c2b"), paint("#272c33"), paint("#727a84"), paint("#e2622b")
RADIATOR, THROAT = paint("#343a44", plates=0.45), light("#0f3350")
PORTHOLE, COIL, PORT, STARBOARD = light("#b39a6a"), light("#1d6fa8"), light("#f03a2e"), light("#29d66a")

# Sections of the right side, from bow to stern. Each runs from the belly, by the chine, to the middle of the roof.
NOSE = [(0, -0.6), (1, -0.6), (1.4, -0.4), (1.3, -0.25), (1.15, -0.1), (0.95, 0), (0.55, 0.08), (0, 0.1)]
SCREEN = [(0, -0.65), (2.3, -0.65), (3, -0.3), (2.85, 0.15), (2.6, 0.7), (2.15, 1.3), (1.2, 1.55), (0, 1.6)]
BROW = [(0, -1.2), (3.5, -1.2), (4.35, -0.2), (4.25, 0.3), (4.05, 1.1), (3.58, 3.22), (1.9, 3.5), (0, 3.55)]
WAIST = [(3.5, -1.3), (3.6, -1.3), (4.8, -0.15), (4.65, 0.3), (4.35, 1.1), (3.58, 3.25), (2, 4), (0, 4.1)]
TAIL = [(3.5, -1.3), (3.6, -1.3), (4.5, -0.3), (4.4, 0.3), (4.15, 1.1), (3.55, 3.22), (2, 3.5), (0, 3.55)]
SECTIONS = [(-17.3, NOSE), (-14.6, SCREEN), (-11.25, BROW), (-7, WAIST), (1, WAIST), (3, WAIST), (6.5, WAIST),
            (10.2, TAIL)]
# These strips of the right side are open aft of this section, for the airlock's collar.
COLLAR_FORE, COLLAR_STRIPS = 1, (3, 4)
# For each length between two sections, the paint of each strip.
LIVERY = [
    [ARMOUR, ARMOUR, TRIM, TRIM, SKIN, SKIN, TRIM],
    [ARMOUR, ARMOUR, TRIM, SKIN, GLASS, GLASS, GLASS],
    [None, ARMOUR, TRIM, SKIN, GLASS, SKIN, TRIM],
    *3 * [[None, ARMOUR, TRIM, SKIN, SKIN, SKIN, ARMOUR]],
    [None, ARMOUR, TRIM, SKIN, TRIM, SKIN, ARMOUR],
]


def ring(section):
    z, points = section
    return [(x, y, z) for x, y in points]


def patch(fore, aft, low, high):
    """A rectangle on the sloping side of the waist, between two shares of the way up it."""
    (x0, y0), (x1, y1) = WAIST[4:6]
    bottom, top = ((x0 + share * (x1 - x0) + 0.03, y0 + share * (y1 - y0)) for share in (low, high))
    return [[(*bottom, fore), (*top, fore), (*top, aft), (*bottom, aft)]]


def build_shell(model):
    for near, far, paints in zip(map(ring, SECTIONS), map(ring, SECTIONS[1:]), LIVERY):
        for i, material in enumerate(paints):
            right, left = mirrored([[near[i], near[i + 1], far[i + 1], far[i]]])
            is_open = near[i][2] == COLLAR_FORE and i in COLLAR_STRIPS
            if material:
                model.add("Fairing", [left] if is_open else [right, left], material)
    tail = ring(SECTIONS[-1])
    model.add("Tip", mirrored([ring(SECTIONS[0])[::-1]]), DARK)
    model.add("Transom", mirrored([tail[:6], tail[5:] + [(0, 3.2, 10.2)]]), ARMOUR)
    ports = [face for z in (-5.6, -4, -2.4, 4, 5.3) for face in patch(z - 0.08, z + 0.88, 0.26, 0.54)]
    model.add("PortFrames", mirrored([[(x - 0.01, y, z) for x, y, z in face] for face in ports]), DARK)
    model.add("Ports", mirrored([face for z in (-5.6, -4, -2.4, 4, 5.3) for face in patch(z, z + 0.8, 0.3, 0.5)]),
              PORTHOLE)
    model.add("Markings", mirrored(patch(-6.9, -6.4, 0, 1) + patch(-6.25, -6.1, 0, 1)), MARKING)


def fin(root, tip):
    """Each end is its (x, y), its leading and trailing z, and its thickness."""
    def edge(x, y, fore, aft, thick):
        return [(x, y, fore), (x - thick / 2, y, (fore + 2 * aft) / 3), (x, y, aft),
                (x + thick / 2, y, (fore + 2 * aft) / 3)]
    return loft(edge(*root), edge(*tip))


def build_fittings(model, engine_x, engine_y):
    model.add("Fins", mirrored(fin((2.9, 3.3, 2.5, 10.2, 0.5), (4.7, 6.2, 9.2, 12, 0.2))), SKIN)
    model.add("FinTips", mirrored(fin((4.7, 6.2, 9.2, 12, 0.2), (5.1, 6.9, 10.9, 12.4, 0.08))), MARKING)
    for x, material in ((-5.1, PORT), (5.1, STARBOARD)):
        model.add("Light", box((x - 0.08, 6.85, 12.1), (x + 0.08, 7, 12.5)), material)
    model.add("Radiators", mirrored([face for z in (-1.5, 2.5) for face in box((0.5, 4, z), (1.8, 4.2, z + 3.5))]),
              RADIATOR)
    model.add("Blister", loft(rectangle(-0.4, 0.4, 3.9, 4.1, -7), rectangle(-1.1, 1.1, 3.9, 4.7, -4.5)) +
              loft(rectangle(-1.1, 1.1, 3.9, 4.7, -4.5), rectangle(-0.9, 0.9, 3.9, 4.5, -2.2)), SKIN)
    model.add("Mast", box((-0.04, 4.5, -3.1), (0.04, 6, -3)) + box((-0.6, 5.5, -3.08), (0.6, 5.55, -3.02)), METAL)
    model.add("Cowls", mirrored(tube(engine_x, engine_y, (3, 1), (4.2, 1.22), (8, 1.22), (8.3, 1), sides=24)), ARMOUR)
    model.add("Coils", mirrored([face for z in (8.6, 9, 9.4) for face in
                                 tube(engine_x, engine_y, (z, 1.04), (z + 0.12, 1.04), sides=24)]), COIL)
    model.add("Collars", mirrored(tube(engine_x, engine_y, (9.8, 1.12), (11, 1.12), (11.5, 0.75), sides=24)), METAL)
    model.add("Throats", mirrored(tube(engine_x, engine_y, (12.9, 0.62), (13.01, 0.62), sides=24)), THROAT)
    model.add("Vents", mirrored([face for y in (1, 1.5, 2) for face in box((0.4, y, 10.2), (2.8, y + 0.3, 10.3))]),
              DARK)
