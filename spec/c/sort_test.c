// The engine's sort against the C library's.
#include "check.h"
#include "core/hash.h"
#include <stdlib.h>
#include <string.h>

#include "core/sort.h"

enum {
    MOST = 1000
};

static int compare(const void* left, const void* right) {
    const m3Keyed *a = left, *b = right;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : a->value - b->value;
}

static void assertSorts(m3Keyed* items, int32_t count) {
    m3Keyed expected[MOST];
    memcpy(expected, items, (size_t)count * sizeof *items);
    qsort(expected, (size_t)count, sizeof *expected, compare);
    m3SortKeyed(items, count);
    for (int32_t i = 0; i < count; ++i) {
        assert_int_equal(expected[i].key, items[i].key);
        assert_int_equal(expected[i].value, items[i].value);
    }
}

TEST(itemsGoByKeyAndThenByValue) {
    m3Keyed items[MOST];
    for (int32_t count = 0; count <= MOST; count += 1 + count / 8) {
        for (int32_t i = 0; i < count; ++i) {
            items[i] = (m3Keyed){m3Scramble((uint64_t)count + (uint64_t)i) % 16 << 60, count - i};
        }
        assertSorts(items, count);
    }
}

// Each pivot is the least of its run, and is swapped to the run's start, until quicksort gives up.
TEST(anOrderThatDefeatsQuicksortIsSortedAllTheSame) {
    m3Keyed items[MOST];
    int32_t origins[MOST];
    for (int32_t i = 0; i < MOST; ++i) {
        items[i] = (m3Keyed){MOST + m3Scramble((uint64_t)i) % 300, i};
        origins[i] = i;
    }
    for (int32_t start = 0; start < 100; ++start) {
        int32_t pivot = start + (MOST - start - 1) / 2;
        items[origins[pivot]].key = (uint64_t)start;
        origins[pivot] = origins[start];
    }
    assertSorts(items, MOST);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(itemsGoByKeyAndThenByValue),
        cmocka_unit_test(anOrderThatDefeatsQuicksortIsSortedAllTheSame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
