// Prints each way in which this build's arithmetic strays from IEEE 754's doubles.
#include <math.h>
#include <stdio.h>

static void expect(int truth, const char *fault)
{
    if (!truth)
        puts(fault);
}

// In the form of a complex product, which gcc's vectoriser fuses even when it is told not to.
__attribute__((noinline)) static void rotate(double *restrict out, const double *a, const double *b)
{
    out[0] = a[0] * b[0] - a[1] * b[1];
    out[1] = a[0] * b[1] + a[1] * b[0];
}

int main(void)
{
    volatile double inputs[] = {1 + 0x1p-30, 0x1p60, 0x1p-1022, NAN, 1};
    double near = inputs[0], large = inputs[1], small = inputs[2], one = inputs[4], turned[2];
    expect(near * near - one == 0x1p-29, "fused or widened");
    expect(one + large - large == 0, "reordered or widened");
    expect(small / 4 > 0, "flushed to zero");
    expect(isnan(inputs[3]), "blind to NaN");
    expect(one * 0.1 == one / 10, "given short constants");
    rotate(turned, (double[]){near, inputs[0]}, (double[]){inputs[0], inputs[0]});
    expect(turned[0] == 0, "fused in a vector");
    return 0;
}
