// A hull against the terrain: how far it is from touching, and how it stands. All is in the body's fixed axes.
#pragma once

#include "sim/state/class.h"
#include "sim/universe/body.h"

/// The height of a point over the ground beneath it.
double ep_height_over_ground(const ep_body *body, ep_vec3 position);

/// A hull whose centre is this many of its reaches up clears any slope of up to 70 degrees.
#define EP_CLEAR_REACHES 3

/// The least height of the hull's feet and corners.
double ep_least_corner_height(const ep_body *body, const ep_class_def *class, ep_pose pose);

/// The same, but far from the ground it is only a positive estimate.
double ep_clearance(const ep_body *body, const ep_class_def *class, ep_pose pose);

/// The hull at rest on its feet, over the same spot and with the same heading as `pose`. A structure stands upright.
ep_pose ep_resting_pose(const ep_body *body, const ep_class_def *class, ep_pose pose);
