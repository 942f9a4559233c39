#include "batch/statistics.h"

#include <assert.h>
#include <math.h>

#include "base/trig.h"
#include "json/write.h"

#define CONFIDENCE 0.95
#define NORMAL_CRITICAL 1.959963984540054

// From here on the expansion is as exact as the series, which takes a term for each two degrees.
enum { EXPANSION_FREEDOM = 500, BISECTIONS = 60 };

void sample_add(Sample *sample, double value)
{
    if (!isfinite(value))
        return;
    double distance = value - sample->mean;
    sample->count++;
    sample->sum += value;
    sample->mean += distance / (double)sample->count;
    sample->squares += distance * (value - sample->mean);
}

// The chance that |t| < sqrt(freedom) * tan(angle): Abramowitz and Stegun, 26.7.3 and 26.7.4.
static double student_within(double angle, uint64_t freedom)
{
    Vec2 direction = trig_direction(angle);
    bool odd = freedom % 2 == 1;
    double term = odd ? direction.x : 1, series = 0;
    for (uint64_t power = odd; power + 2 <= freedom; power += 2) {
        series += term;
        term *= direction.x * direction.x * (double)(power + 1) / (double)(power + 2);
    }
    series *= direction.y;
    return odd ? (angle + series / RADIANS_PER_DEGREE) / 90 : series;
}

// In powers of 1 / freedom about the normal distribution: Abramowitz and Stegun, 26.7.5.
static double student_expansion(double freedom)
{
    double z = NORMAL_CRITICAL, square = z * z;
    double first = (square + 1) / 4;
    double second = ((5 * square + 16) * square + 3) / 96;
    double third = (((3 * square + 19) * square + 17) * square - 15) / 384;
    double fourth =
        ((((79 * square + 776) * square + 1482) * square - 1920) * square - 945) / 92160;
    return z * (1 + (first + (second + (third + fourth / freedom) / freedom) / freedom) / freedom);
}

// The t that Student's distribution exceeds in size 5% of the time, by bisection on its angle.
static double student_critical(uint64_t freedom)
{
    assert(freedom >= 1);
    if (freedom >= EXPANSION_FREEDOM)
        return student_expansion((double)freedom);
    double low = 0, high = 90;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        if (student_within(middle, freedom) < CONFIDENCE)
            low = middle;
        else
            high = middle;
    }
    Vec2 direction = trig_direction(low);
    return sqrt((double)freedom) * direction.y / direction.x;
}

Estimate estimate_mean(const Sample *sample)
{
    double count = (double)sample->count;
    double mean = sample->count > 0 ? sample->sum / count : NAN, margin = NAN;
    if (sample->count > 1)
        margin = student_critical(sample->count - 1) * sqrt(sample->squares / (count - 1) / count);
    return (Estimate){sample->count, mean, mean - margin, mean + margin};
}

Estimate estimate_share(const Sample *sample)
{
    if (sample->count == 0)
        return (Estimate){0, NAN, NAN, NAN};
    double count = (double)sample->count, share = sample->sum / count;
    double weight = NORMAL_CRITICAL * NORMAL_CRITICAL / count;
    double centre = (share + weight / 2) / (1 + weight);
    double margin = sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight);
    // Rounding must not push an end past the share itself, where that is 0 or 1.
    return (Estimate){sample->count, share, share == 0 ? 0 : centre - margin,
                      share == 1 ? 1 : centre + margin};
}

void estimate_write_fields(Estimate estimate, Buffer *out)
{
    json_number_field(out, "n", (double)estimate.count);
    json_number_field(out, "mean", estimate.mean);
    json_number_field(out, "low", estimate.low);
    json_number_field(out, "high", estimate.high);
}
