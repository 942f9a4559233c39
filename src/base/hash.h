// The one hash function, XXH3, whose results are fixed across versions and platforms.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { HASH_TEXT_SIZE = 17 };

uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed);
// The same for a single word, and quicker.
uint64_t hash_word(uint64_t word, uint64_t seed);
// What hash_bytes calls for a long input, where the processor allows.
uint64_t hash_bytes_avx2(const void *bytes, size_t length, uint64_t seed);
// As 16 hex digits.
void hash_format(uint64_t hash, char text[HASH_TEXT_SIZE]);
