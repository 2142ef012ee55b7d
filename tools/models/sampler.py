"""Builds a small raft with turned, scaled, mirrored and nested objects, to compare what each format makes of them.

    blender --background --python tools/models/sampler.py -- tests/import/sampler.fbx
"""
import os
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(__file__))
from modelling import add, clear, export  # noqa: E402
from solids import box  # noqa: E402

clear()
add("CLASS", epicycle='{"mass": 2500}')
add("UBX_Floor", box((-1, -1, -1), (1, 1, 1)), at=(0, -1.9, 0), scale=(3, 0.1, 5))
arm = add("Arm", at=(1, 0, -2), yaw_deg=90, scale=(2, 1, 1))
add("Fin-col", [[(0, 0, 0), (1, 0, 0), (0, 1, 0)]], at=(0, 1, 1), scale=(-1, 1, 1), parent=arm)
add("PILOT_helm", at=(0, -1.8, -4), yaw_deg=30)
add("PORT_side", at=(3, 0, 0), yaw_deg=-90)
add("ZONE_stern", at=(0, 0, 4), scale=(3, 2, 1))
gate = add("PART_gate-convcol", box((0, 0, -0.05), (2, 1, 0.05)), at=(-1, -1.8, 2), epicycle='{"turn_speed_deg": 45}')
add("STOP_open", yaw_deg=90, parent=gate)
export()
