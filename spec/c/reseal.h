// For making files that are whole but untrue, so that validation is what meets them.
#pragma once

#include "world/recording.h"

static inline void reseal(uint8_t* data, size_t size);

// Those that keyframes and restores hold.
static inline void resealSnapshotIn(const uint8_t* tag, uint8_t* payload, size_t size) {
    const size_t mostBefore = 12; // a call's code, and the counts of its fields and bytes
    bool mayHoldOne =
        memcmp(tag, M3_KEYFRAME_TAG, M3_TAG_SIZE) == 0 || memcmp(tag, "CALL", M3_TAG_SIZE) == 0;
    for (size_t at = 0; mayHoldOne && at < mostBefore && at + M3_HEADER_SIZE <= size; ++at) {
        if (memcmp(payload + at, "M3SNAP", 6) == 0) {
            reseal(payload + at, size - at);
            return;
        }
    }
}

// Makes every checksum right again, as far as the sections can be followed.
static inline void reseal(uint8_t* data, size_t size) {
    if (size < M3_HEADER_SIZE) {
        return;
    }
    uint64_t checksum = m3Checksum(0, data, 16);
    memcpy(data + 16, &checksum, sizeof checksum);
    m3Error error = {0};
    m3Reader reader = {.at = data + M3_HEADER_SIZE, .end = data + size, .error = &error};
    for (;;) {
        uint8_t* tag = (uint8_t*)m3Take(&reader, M3_TAG_SIZE);
        size_t length = (size_t)m3ReadCount(&reader, SIZE_MAX);
        uint8_t* payload = (uint8_t*)m3Take(&reader, length);
        if (!m3Take(&reader, sizeof checksum)) {
            return;
        }
        resealSnapshotIn(tag, payload, length);
        checksum = m3Checksum(checksum, tag, (size_t)(payload - tag) + length);
        memcpy(payload + length, &checksum, sizeof checksum);
    }
}
