// Minimising a sum of the lengths of vectors, each a smooth function of some variables, one iteration at a time.
//
// A length has a corner at zero, which is just where many of them end up. So each iteration linearises only the vectors
// and keeps their lengths exact (the prox-linear method), while BFGS updates learn the curvature that this leaves out.
#pragma once

#include "sim/math/vector.h"

enum {
    EP_MOST_UNKNOWNS = 32,
    EP_MOST_TERMS = 13
};

typedef struct ep_unknown {
    double low, high;
    double unit; ///< A change that counts as large. With 0 the variable stays as it is.
} ep_unknown;

/// Sets the terms, which come zeroed. False where the variables make no sense.
typedef bool ep_terms_function(const void *context, const double *values, ep_vec3 *terms);

/// It holds no pointer, so it can be put aside between iterations. The caller zeroes it and sets the first four.
typedef struct ep_least_norms {
    double values[EP_MOST_UNKNOWNS];
    ep_unknown unknowns[EP_MOST_UNKNOWNS];
    double size;     ///< Of the sum, roughly.
    double rounding; ///< Each corner is rounded off within this part of that size.

    double sum; ///< Infinite if the first values make no sense.
    int iterations, evaluations;
    double damping; ///< The caller may raise it between iterations, to shorten the steps.

    int count, free[EP_MOST_UNKNOWNS], idle_iterations;
    ep_vec3 terms[EP_MOST_TERMS], multipliers[EP_MOST_TERMS];
    ep_vec3 jacobian[EP_MOST_TERMS][EP_MOST_UNKNOWNS];
    double curvature[EP_MOST_UNKNOWNS][EP_MOST_UNKNOWNS];
    double step[EP_MOST_UNKNOWNS], gradient[EP_MOST_UNKNOWNS];
} ep_least_norms;

/// Moves the values to a lower sum. False once that no longer gains anything worth having.
bool ep_least_norms_iterate(ep_least_norms *problem, ep_terms_function *function, const void *context);
