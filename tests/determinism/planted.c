// All that the simulation must not do, so that tools/check-determinism can show that each of its checks can fail.
#include <math.h>
#include <stdio.h>

double planted_faults(double a, double b);

double planted_faults(double a, double b)
{
    static int calls;
    return fma(a, b, sin(a)) + puts("") + ++calls;
}

/// Takes the place of the C library's, and differs from it in the last bit.
double fmod(double x, double y)
{
    double rest = remainder(fabs(x), y);
    return copysign(nextafter(rest < 0 ? rest + y : rest, 0), x);
}
