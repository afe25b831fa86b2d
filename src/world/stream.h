// Little-endian bytes, on their way out and in.
//
// A writer never allocates, so a step can record. Both kinds of stream remember a failure and do
// nothing after it, so their users look once, at the end, and before they trust what was read.
#pragma once

#include <string.h>

#include <mortar/history.h>

#include "world/error.h"

enum {
    M3_WRITER_BLOCK = 4096
};

// One function describes a piece of state for all three purposes.
typedef enum m3Purpose {
    m3_storing,
    m3_measuring, // only `size` is kept
    m3_hashing,   // only `checksum` is kept; what is stored but not hashed is left out
} m3Purpose;

typedef struct m3Writer {
    m3Purpose purpose;
    m3WriteFn* write; // when storing
    void* context;
    bool keepsHashes; // when hashing: those of the items that have not changed
    bool failed;
    size_t size;
    uint64_t checksum; // of the blocks that have been flushed
    size_t used;
    uint8_t block[M3_WRITER_BLOCK];
} m3Writer;

void m3Writer_Begin(m3Writer* writer, m3Purpose purpose, m3WriteFn* write, void* context);
void m3Writer_Flush(m3Writer* writer);
void m3WriteAcrossBlocks(m3Writer* writer, const void* bytes, size_t size);

static inline void m3Write(m3Writer* writer, const void* bytes, size_t size) {
    writer->size += size;
    if (writer->purpose == m3_measuring || size == 0) {
        return;
    }
    if (size <= M3_WRITER_BLOCK - writer->used) {
        memcpy(writer->block + writer->used, bytes, size);
        writer->used += size;
    } else {
        m3WriteAcrossBlocks(writer, bytes, size);
    }
}

// For a value that has no padding.
#define M3_WRITE(writer, value) m3Write(writer, &(value), sizeof(value))

// Seven bits a byte, lowest first, so that small numbers take one byte.
void m3WriteCount(m3Writer* writer, uint64_t count);
void m3WriteText(m3Writer* writer, const char* text);

// What a writer's checksum becomes when it takes these bytes and is flushed.
uint64_t m3Checksum(uint64_t checksum, const uint8_t* bytes, size_t size);

// An m3WriteFn that fills a buffer, and refuses what does not fit.
typedef struct m3Buffer {
    uint8_t* bytes;
    size_t size, capacity;
} m3Buffer;

bool m3Buffer_Append(const void* data, size_t size, void* buffer);

typedef struct m3Reader {
    const uint8_t *at, *end;
    m3Error* error; // holds the first failure; shared with the readers of its parts
} m3Reader;

static inline bool m3Reader_Failed(const m3Reader* reader) {
    return reader->error->result != m3_success;
}

static inline size_t m3Reader_Left(const m3Reader* reader) {
    return (size_t)(reader->end - reader->at);
}

// Keeps the first failure only. Returns false.
M3_PRINTF(3, 4) bool m3Reader_Fail(m3Reader* reader, m3Result result, const char* format, ...);

// The next bytes, in place and unaligned, or null after a failure.
const uint8_t* m3Take(m3Reader* reader, size_t size);

// These give zeros after a failure.
bool m3Read(m3Reader* reader, void* bytes, size_t size);
#define M3_READ(reader, value) m3Read(reader, &(value), sizeof(value))
uint64_t m3ReadCount(m3Reader* reader, uint64_t max);

// Into `capacity` bytes, which are zeroed after the text's end.
bool m3ReadText(m3Reader* reader, char* text, size_t capacity);
