// A bitset against an array of flags.
#include "check.h"
#include "core/bitset.h"
#include "core/hash.h"

enum {
    SLOTS = 3 * 4096 + 70
};

static void assertHolds(const m3Bitset* set, const bool* flags) {
    static int32_t listed[SLOTS];
    int32_t count = m3Bitset_List(set, listed), seen = 0, next = 0;
    for (int32_t slot = 0; slot < SLOTS; ++slot) {
        assert_int_equal(flags[slot], m3Bitset_Has(set, slot));
        if (flags[slot]) {
            assert_true(seen < count && m3Bitset_Next(set, &next));
            assert_int_equal(slot, listed[seen++]);
            assert_int_equal(slot, next++);
        }
    }
    assert_int_equal(count, seen);
    assert_false(m3Bitset_Next(set, &next));
}

TEST(aSetHoldsWhatWasAddedAndNotRemoved) {
    static bool flags[SLOTS];
    m3Memory memory = {0};
    m3Bitset set, copy;
    m3Bitset_ReserveScratch(&set, &memory, SLOTS);
    m3Bitset_ReserveScratch(&copy, &memory, SLOTS);
    assertHolds(&set, flags);
    uint64_t draws = 0;
    for (int32_t round = 1; round <= 40; ++round) {
        // Few slots, drawn again and again, so that words fill and empty.
        for (int32_t i = 0; i < 50; ++i) {
            uint64_t pick = m3Scramble(++draws) % (uint64_t)(4 * round);
            int32_t slot = (int32_t)(m3Scramble(pick) % SLOTS);
            flags[slot] = !flags[slot];
            (flags[slot] ? m3Bitset_Add : m3Bitset_Remove)(&set, slot);
        }
        assertHolds(&set, flags);
        m3Bitset_Clear(&copy);
        m3Bitset_AddAll(&copy, &set);
        assertHolds(&copy, flags);
    }
    m3ReleaseAll(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(aSetHoldsWhatWasAddedAndNotRemoved)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
