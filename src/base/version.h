// The numbers by which a release is known.
#pragma once

#define TICKFRAY_VERSION "0.1.0"

// Numbers the simulation's rules. It rises when a release changes any golden hash.
#define TICKFRAY_RULES 2
