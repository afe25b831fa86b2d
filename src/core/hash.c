#include "core/hash.h"

#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Hashes and stored data take the machine to be little-endian."
#endif

uint64_t m3HashBytes(uint64_t hash, const void* bytes, size_t size) {
    const unsigned char* at = bytes;
    hash = m3HashWord(hash, size);

    // Four chains that do not wait for each other's multiplications.
    uint64_t words[4];
    if (size >= sizeof words) {
        uint64_t chains[4] = {hash, hash + 1, hash + 2, hash + 3};
        for (; size >= sizeof words; at += sizeof words, size -= sizeof words) {
            memcpy(words, at, sizeof words);
            for (int i = 0; i < 4; ++i) {
                chains[i] = m3HashWord(chains[i], words[i]);
            }
        }
        for (int i = 0; i < 4; ++i) {
            hash = m3HashWord(hash, m3Scramble(chains[i]));
        }
    }
    uint64_t word;
    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = m3HashWord(hash, word);
    }
    word = 0;
    for (size_t i = 0; i < size; ++i) {
        word |= (uint64_t)at[i] << 8 * i;
    }
    return m3Scramble(size > 0 ? m3HashWord(hash, word) : hash);
}
