// Replacing one part of a world's definition where it stands. None of this changes an entity.
#pragma once

#include "sim/lookup/lookup.h"

/// Fills in a zeroed slot with a completed copy of the class, and its model. On failure it holds nothing.
bool ep_prepare_class(ep_class_slot *made, const ep_class_def *def, ep_error *error);

/// Takes what a prepared slot holds: as a new class, or in place of the one with its name.
void ep_install_class(ep_world *world, const ep_class_slot *made);

/// It must have no entities.
void ep_uninstall_last_class(ep_world *world);

/// Gives a body a copy of these pads, and moves the surface frames `near` to the new ground. If it fails nothing has
/// changed.
bool ep_install_pads(ep_world *world, ep_body *body, const ep_pad_def *pads, size_t count, const ep_frames *near,
                     ep_error *error);

void ep_install_players(ep_world *world, const ep_players_def *players);

/// Tells whoever keeps pointers into the definition, or copies of it, that a patch of this method has been applied or
/// rolled back. `name` is that of the class, or the id of the body's frame.
void ep_note_patch(ep_world *world, ep_method method, const char *name);
