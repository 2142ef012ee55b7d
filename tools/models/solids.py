"""Closed shapes, each a list of faces that are lists of points. +Y is up and -Z is forward."""
import math


def loft(near, far):
    """The solid between two rings of points, which run anticlockwise as seen from beyond `far`."""
    sides = [[near[i - 1], near[i], far[i], far[i - 1]] for i in range(len(near))]
    return sides + [near[::-1], far]


def rectangle(left, right, bottom, top, z):
    """A ring for `loft`, as are those that `circle` gives the X and Y of."""
    return [(left, bottom, z), (right, bottom, z), (right, top, z), (left, top, z)]


def circle(radius, sides):
    return [(radius * math.cos(math.tau * i / sides), radius * math.sin(math.tau * i / sides)) for i in range(sides)]


def box(low, high):
    return loft(*(rectangle(low[0], high[0], low[1], high[1], end[2]) for end in (low, high)))


def mirrored(shape):
    """The shape, and its twin on the other side."""
    return shape + [[(-x, y, z) for x, y, z in reversed(face)] for face in shape]


def tube(x, y, *profile, sides=12):
    """A solid of revolution along Z, through each (z, radius) from fore to aft."""
    rings = [[(x + u, y + v, z) for u, v in circle(radius, sides)] for z, radius in profile]
    return [face for near, far in zip(rings, rings[1:]) for face in loft(near, far)]
