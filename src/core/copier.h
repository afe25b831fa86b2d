// Many small copies between scattered places.
//
// One after another, each would wait for its own cache misses. So a copy is only announced to the
// cache at first, and made when several more have been.
#pragma once

#include <string.h>

#include "core/memory.h"

enum {
    M3_COPIES_AHEAD = 8,
    M3_COPY_PIECE = 512
};

typedef struct m3Copier {
    struct m3PendingCopy {
        uint8_t* to;
        const uint8_t* from;
        size_t size;
    } pending[M3_COPIES_AHEAD];
    uint32_t next;
} m3Copier;

static inline void m3Copier_Replace(m3Copier* copier, struct m3PendingCopy copy) {
    struct m3PendingCopy* oldest = &copier->pending[copier->next++ % M3_COPIES_AHEAD];
    if (oldest->size > 0) {
        memcpy(oldest->to, oldest->from, oldest->size);
    }
    *oldest = copy;
}

static inline void m3Copier_Add(m3Copier* copier, uint8_t* to, const uint8_t* from, size_t size) {
    for (size_t at = 0; at < size; at += M3_COPY_PIECE) {
        size_t piece = size - at < M3_COPY_PIECE ? size - at : M3_COPY_PIECE;
        for (size_t line = at; line < at + piece; line += 64) {
            __builtin_prefetch(to + line, 1);
            __builtin_prefetch(from + line);
        }
        m3Copier_Replace(copier, (struct m3PendingCopy){to + at, from + at, piece});
    }
}

static inline void m3Copier_Finish(m3Copier* copier) {
    for (int32_t i = 0; i < M3_COPIES_AHEAD; ++i) {
        m3Copier_Replace(copier, (struct m3PendingCopy){0});
    }
}
