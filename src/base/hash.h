// The one hash function, XXH3, whose results are fixed across versions and platforms.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { HASH_TEXT_SIZE = 17 };

uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed);
// As 16 hex digits.
void hash_format(uint64_t hash, char text[HASH_TEXT_SIZE]);
