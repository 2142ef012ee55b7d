// In here the terms are in units of the problem's size, and the steps in those of their variables.
#include "sim/math/least_norms.h"

#include <string.h>

enum {
    REWEIGHTINGS = 6, ///< Of the least-squares problem that stands in for the linearised one.
    ATTEMPTS = 8,     ///< At a step, each more damped than the last.
    PATIENCE = 3,     ///< Iterations in a row that may gain next to nothing.
    MOST_ITERATIONS = 80
};

static const double DIFFERENCE = 1e-6;
static const double FIRST_CURVATURE = 0.1;
static const double FIRST_DAMPING = 1;
static const double LEAST_DAMPING = 1e-5;

/// A gain of less than this part of the rounding is next to nothing.
static const double LEAST_GAIN = 0.03;

typedef struct objective {
    ep_least_norms *problem;
    ep_terms_function *function;
    const void *context;
} objective;

typedef struct trial {
    double step[EP_MOST_UNKNOWNS], values[EP_MOST_UNKNOWNS];
    ep_vec3 terms[EP_MOST_TERMS], multipliers[EP_MOST_TERMS];
    double sum;
} trial;

static double rounded_length(const ep_least_norms *problem, ep_vec3 term)
{
    return sqrt(ep_dot(term, term) + problem->rounding * problem->rounding);
}

/// The sum with its corners rounded, or infinity.
static double evaluate(objective goal, const double *values, ep_vec3 *terms)
{
    memset(terms, 0, EP_MOST_TERMS * sizeof *terms);
    goal.problem->evaluations++;
    double sum = goal.function(goal.context, values, terms) ? 0 : INFINITY;
    for (int i = 0; i < EP_MOST_TERMS; i++) {
        terms[i] = ep_scale(terms[i], 1 / goal.problem->size);
        sum += rounded_length(goal.problem, terms[i]) - goal.problem->rounding;
    }
    return isfinite(sum) ? sum : INFINITY;
}

/// By a forward difference, or a backward one at the edge of what makes sense.
static void differentiate(objective goal, int column)
{
    ep_least_norms *problem = goal.problem;
    int index = problem->free[column];
    double value = problem->values[index];
    double unit = problem->unknowns[index].unit;
    ep_vec3 terms[EP_MOST_TERMS];
    bool is_known = false;
    double change = 0;
    for (int side = 1; side >= -1 && !is_known; side -= 2) {
        problem->values[index] = value + side * DIFFERENCE * unit;
        change = (problem->values[index] - value) / unit;
        is_known = change != 0 && isfinite(evaluate(goal, problem->values, terms));
    }
    problem->values[index] = value;
    for (int i = 0; i < EP_MOST_TERMS; i++) {
        problem->jacobian[i][column] = is_known ? ep_scale(ep_sub(terms[i], problem->terms[i]), 1 / change) : EP_ZERO;
    }
}

/// Shrinks a variable's unit until a step of one changes the terms by no more than the problem's size.
static void balance(ep_least_norms *problem, int column)
{
    double square = 0;
    for (int i = 0; i < EP_MOST_TERMS; i++) {
        square += ep_dot(problem->jacobian[i][column], problem->jacobian[i][column]);
    }
    double factor = 1 / sqrt(ep_max(square, 1));
    problem->unknowns[problem->free[column]].unit *= factor;
    for (int i = 0; i < EP_MOST_TERMS; i++) {
        problem->jacobian[i][column] = ep_scale(problem->jacobian[i][column], factor);
    }
}

static void begin(objective goal)
{
    ep_least_norms *problem = goal.problem;
    problem->damping = FIRST_DAMPING;
    problem->sum = problem->size * evaluate(goal, problem->values, problem->terms);
    for (int i = 0; i < EP_MOST_UNKNOWNS && isfinite(problem->sum); i++) {
        if (problem->unknowns[i].unit > 0) {
            int column = problem->count++;
            problem->free[column] = i;
            problem->curvature[column][column] = FIRST_CURVATURE;
            differentiate(goal, column);
            balance(problem, column);
        }
    }
}

static double lagrangian_slope(const ep_least_norms *problem, int column)
{
    double slope = 0;
    for (int i = 0; i < EP_MOST_TERMS; i++) {
        slope += ep_dot(problem->multipliers[i], problem->jacobian[i][column]);
    }
    return slope;
}

/// The BFGS update for the last step, with Powell's damping, which keeps the curvature positive.
static void learn(ep_least_norms *problem)
{
    static const double LEAST_KEPT = 0.2;
    double expected[EP_MOST_UNKNOWNS] = {0};
    double seen[EP_MOST_UNKNOWNS] = {0};
    double expected_along = 0;
    double seen_along = 0;
    for (int j = 0; j < problem->count; j++) {
        for (int k = 0; k < problem->count; k++) {
            expected[j] += problem->curvature[j][k] * problem->step[k];
        }
        seen[j] = lagrangian_slope(problem, j) - problem->gradient[j];
        expected_along += expected[j] * problem->step[j];
        seen_along += seen[j] * problem->step[j];
    }
    if (!(expected_along > 0)) {
        return;
    }
    double trust = seen_along >= LEAST_KEPT * expected_along
                       ? 1
                       : (1 - LEAST_KEPT) * expected_along / (expected_along - seen_along);
    for (int j = 0; j < problem->count; j++) {
        seen[j] = trust * seen[j] + (1 - trust) * expected[j];
    }
    seen_along = trust * seen_along + (1 - trust) * expected_along;
    for (int j = 0; j < problem->count; j++) {
        for (int k = 0; k < problem->count; k++) {
            problem->curvature[j][k] += seen[j] * seen[k] / seen_along - expected[j] * expected[k] / expected_along;
        }
    }
}

/// Solves in place by Cholesky's method, from the lower triangle.
static void solve_symmetric(int count, double matrix[][EP_MOST_UNKNOWNS], double *vector)
{
    for (int j = 0; j < count; j++) {
        for (int k = 0; k <= j; k++) {
            double rest = matrix[j][k];
            for (int m = 0; m < k; m++) {
                rest -= matrix[j][m] * matrix[k][m];
            }
            matrix[j][k] = k < j ? rest / matrix[k][k] : sqrt(ep_max(rest, LEAST_DAMPING));
        }
        for (int k = 0; k < j; k++) {
            vector[j] -= matrix[j][k] * vector[k];
        }
        vector[j] /= matrix[j][j];
    }
    for (int j = count - 1; j >= 0; j--) {
        for (int k = j + 1; k < count; k++) {
            vector[j] -= matrix[k][j] * vector[k];
        }
        vector[j] /= matrix[j][j];
    }
}

static ep_vec3 linear_change(const ep_least_norms *problem, int term, const double *step)
{
    ep_vec3 change = EP_ZERO;
    for (int j = 0; j < problem->count; j++) {
        change = ep_add_scaled(change, problem->jacobian[term][j], step[j]);
    }
    return change;
}

/// The step that is best for these weights on the squares of the terms. A variable that `is_held` keeps its step.
static void weighted_step(const ep_least_norms *problem, const ep_vec3 *terms, const double *weights,
                          const bool *is_held, double *step)
{
    static const double STIFF = 1e12;
    double matrix[EP_MOST_UNKNOWNS][EP_MOST_UNKNOWNS];
    memcpy(matrix, problem->curvature, sizeof matrix);
    for (int j = 0; j < problem->count; j++) {
        matrix[j][j] += is_held[j] ? STIFF : problem->damping;
        step[j] = is_held[j] ? STIFF * step[j] : 0;
        for (int i = 0; i < EP_MOST_TERMS; i++) {
            if (!ep_is_zero(problem->jacobian[i][j])) {
                ep_vec3 weighted = ep_scale(problem->jacobian[i][j], weights[i]);
                step[j] -= ep_dot(weighted, terms[i]);
                for (int k = 0; k <= j; k++) {
                    matrix[j][k] += ep_dot(weighted, problem->jacobian[i][k]);
                }
            }
        }
    }
    solve_symmetric(problem->count, matrix, step);
}

/// Takes the step that is best if the terms are `terms` plus their linear changes, and finds where that really leads.
static void try_step(objective goal, const ep_vec3 *terms, trial *tried)
{
    const ep_least_norms *problem = goal.problem;
    double weights[EP_MOST_TERMS];
    bool is_held[EP_MOST_UNKNOWNS] = {0};
    memcpy(tried->values, problem->values, sizeof tried->values);
    for (int i = 0; i < EP_MOST_TERMS; i++) {
        weights[i] = 1 / rounded_length(problem, ep_add(terms[i], linear_change(problem, i, tried->step)));
    }
    for (int round = 0; round < REWEIGHTINGS; round++) {
        weighted_step(problem, terms, weights, is_held, tried->step);
        for (int j = 0; j < problem->count; j++) {
            int index = problem->free[j];
            const ep_unknown *unknown = &problem->unknowns[index];
            double wanted = problem->values[index] + tried->step[j] * unknown->unit;
            tried->values[index] = ep_clamp(wanted, unknown->low, unknown->high);
            tried->step[j] = (tried->values[index] - problem->values[index]) / unknown->unit;
            is_held[j] = is_held[j] || tried->values[index] != wanted;
        }
        for (int i = 0; i < EP_MOST_TERMS; i++) {
            ep_vec3 term = ep_add(terms[i], linear_change(problem, i, tried->step));
            tried->multipliers[i] = ep_limited(ep_scale(term, weights[i]), 1);
            weights[i] = 1 / rounded_length(problem, term);
        }
    }
    tried->sum = problem->size * evaluate(goal, tried->values, tried->terms);
}

/// A straight step leaves a curved valley. So it is taken again, allowing for what the linear model missed.
static trial corrected_step(objective goal)
{
    const ep_least_norms *problem = goal.problem;
    trial straight = {0};
    try_step(goal, problem->terms, &straight);
    if (!isfinite(straight.sum)) {
        return straight;
    }
    ep_vec3 terms[EP_MOST_TERMS];
    for (int i = 0; i < EP_MOST_TERMS; i++) {
        terms[i] = ep_sub(straight.terms[i], linear_change(problem, i, straight.step));
    }
    trial bent = straight;
    try_step(goal, terms, &bent);
    return bent.sum < straight.sum ? bent : straight;
}

static void accept(ep_least_norms *problem, const trial *tried)
{
    bool is_idle = problem->sum - tried->sum < LEAST_GAIN * problem->rounding * problem->size;
    problem->idle_iterations = is_idle ? problem->idle_iterations + 1 : 0;
    problem->damping = ep_max(problem->damping / 5, LEAST_DAMPING);
    problem->sum = tried->sum;
    memcpy(problem->values, tried->values, sizeof problem->values);
    memcpy(problem->terms, tried->terms, sizeof problem->terms);
    memcpy(problem->multipliers, tried->multipliers, sizeof problem->multipliers);
    memcpy(problem->step, tried->step, sizeof problem->step);
    for (int j = 0; j < problem->count; j++) {
        problem->gradient[j] = lagrangian_slope(problem, j);
    }
}

bool ep_least_norms_iterate(ep_least_norms *problem, ep_terms_function *function, const void *context)
{
    objective goal = {.problem = problem, .function = function, .context = context};
    if (problem->iterations++ == 0) {
        begin(goal);
    } else {
        for (int j = 0; j < problem->count; j++) {
            differentiate(goal, j);
        }
        learn(problem);
    }
    for (int i = 0; i < ATTEMPTS && isfinite(problem->sum); i++) {
        trial tried = corrected_step(goal);
        if (tried.sum < problem->sum) {
            accept(problem, &tried);
            return problem->idle_iterations < PATIENCE && problem->iterations < MOST_ITERATIONS;
        }
        problem->damping = ep_max(10 * problem->damping, FIRST_CURVATURE / 10);
    }
    return false;
}
