#include "world/stream.h"

#include <inttypes.h>

#include "core/hash.h"

void m3Writer_Begin(m3Writer* writer, m3Purpose purpose, m3WriteFn* write, void* context) {
    writer->purpose = purpose;
    writer->write = write;
    writer->context = context;
    writer->keepsHashes = writer->failed = false;
    writer->size = writer->used = 0;
    writer->checksum = 0;
}

void m3Writer_Flush(m3Writer* writer) {
    writer->checksum = m3Checksum(writer->checksum, writer->block, writer->used);
    if (writer->purpose == m3_storing && writer->used > 0 && !writer->failed) {
        writer->failed = !writer->write(writer->block, writer->used, writer->context);
    }
    writer->used = 0;
}

void m3WriteAcrossBlocks(m3Writer* writer, const void* bytes, size_t size) {
    const uint8_t* from = bytes;
    while (size > 0) {
        if (writer->used == M3_WRITER_BLOCK) {
            m3Writer_Flush(writer);
        }
        size_t room = M3_WRITER_BLOCK - writer->used;
        size_t taken = size < room ? size : room;
        memcpy(writer->block + writer->used, from, taken);
        writer->used += taken;
        from += taken;
        size -= taken;
    }
}

void m3WriteCount(m3Writer* writer, uint64_t count) {
    do {
        uint8_t byte = (uint8_t)((count & 0x7f) | (count > 0x7f ? 0x80 : 0));
        M3_WRITE(writer, byte);
        count >>= 7;
    } while (count > 0);
}

void m3WriteText(m3Writer* writer, const char* text) {
    size_t length = strlen(text);
    m3WriteCount(writer, length);
    m3Write(writer, text, length);
}

uint64_t m3Checksum(uint64_t checksum, const uint8_t* bytes, size_t size) {
    for (size_t at = 0; at < size; at += M3_WRITER_BLOCK) {
        size_t left = size - at;
        checksum =
            m3HashBytes(checksum, bytes + at, left < M3_WRITER_BLOCK ? left : M3_WRITER_BLOCK);
    }
    return checksum;
}

bool m3Buffer_Append(const void* data, size_t size, void* buffer) {
    m3Buffer* target = buffer;
    if (size > target->capacity - target->size) {
        return false;
    }
    memcpy(target->bytes + target->size, data, size);
    target->size += size;
    return true;
}

bool m3Reader_Fail(m3Reader* reader, m3Result result, const char* format, ...) {
    if (!m3Reader_Failed(reader)) {
        va_list arguments;
        va_start(arguments, format);
        m3FailList(reader->error, result, format, arguments);
        va_end(arguments);
    }
    return false;
}

const uint8_t* m3Take(m3Reader* reader, size_t size) {
    if (size > m3Reader_Left(reader)) {
        m3Reader_Fail(reader, m3_errorFormat, "the data is cut short");
    }
    if (m3Reader_Failed(reader)) {
        return NULL;
    }
    reader->at += size;
    return reader->at - size;
}

bool m3Read(m3Reader* reader, void* bytes, size_t size) {
    const uint8_t* from = m3Take(reader, size);
    if (size > 0 && from) {
        memcpy(bytes, from, size);
    } else if (size > 0) {
        memset(bytes, 0, size);
    }
    return from != NULL;
}

uint64_t m3ReadCount(m3Reader* reader, uint64_t max) {
    uint64_t count = 0;
    uint8_t byte = 0x80;
    for (int32_t shift = 0; (byte & 0x80) && M3_READ(reader, byte); shift += 7) {
        if (shift == 63 && byte > 1) {
            m3Reader_Fail(reader, m3_errorFormat, "a count is longer than 64 bits");
        }
        count |= (uint64_t)(byte & 0x7f) << shift;
    }
    if (count > max) {
        m3Reader_Fail(reader, m3_errorFormat, "a count is %" PRIu64 ", but may be at most %" PRIu64,
                      count, max);
    }
    return m3Reader_Failed(reader) ? 0 : count;
}

bool m3ReadText(m3Reader* reader, char* text, size_t capacity) {
    memset(text, 0, capacity);
    size_t length = (size_t)m3ReadCount(reader, capacity - 1);
    if (m3Read(reader, text, length) && strlen(text) != length) {
        m3Reader_Fail(reader, m3_errorFormat, "a text holds a zero byte");
    }
    return !m3Reader_Failed(reader);
}
