#include <mortar/packing.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW = MAX_WBITS + 16, // how zlib is asked for gzip's header and trailer
    MEMORY_LEVEL = 8,
    UNKNOWN_SYSTEM = 255,
    BLOCK = 16384,
    MOST_AT_ONCE = 1 << 30 // zlib counts in 32 bits
};

// A finished file ends in an empty gzip member. Unlike the trailer before it, that can be known in
// a file that does not unpack, and so tells damage from a crash. Its extra field holds the CRC of
// the packed bytes, since the trailer's misses a change to the bits that deflate leaves unused.
typedef struct EndMark {
    uint8_t header[16], crc[4], noData[10];
} EndMark;

static EndMark makeEndMark(uLong crc) {
    return (EndMark){
        .header = {0x1f, 0x8b, Z_DEFLATED, 4, 0, 0, 0, 0, 0, UNKNOWN_SYSTEM, 8, 0, 'M', '3', 4, 0},
        .crc = {(uint8_t)crc, (uint8_t)(crc >> 8), (uint8_t)(crc >> 16), (uint8_t)(crc >> 24)},
        .noData = {3},
    };
}

struct m3Packer {
    z_stream stream;
    gz_header header;
    m3WriteFn* write;
    void* context;
    uLong crc; // of the packed bytes
    bool failed;
};

static m3Packer* allocatePacker(m3WriteFn* write, void* context) {
    m3Packer* packer = write ? malloc(sizeof *packer) : NULL;
    if (packer) {
        // The header has a checksum, and says nothing of the machine or the time.
        *packer = (m3Packer){
            .header = {.os = UNKNOWN_SYSTEM, .hcrc = 1}, .write = write, .context = context};
    }
    return packer;
}

static bool pack(m3Packer* packer, int flush) {
    z_stream* stream = &packer->stream;
    Bytef block[BLOCK];
    for (bool isFull = true; isFull && !packer->failed;) {
        stream->next_out = block;
        stream->avail_out = sizeof block;
        packer->failed = deflate(stream, flush) == Z_STREAM_ERROR;
        size_t size = sizeof block - stream->avail_out;
        packer->crc = crc32_z(packer->crc, block, size);
        packer->failed |= size > 0 && !packer->write(block, size, packer->context);
        isFull = stream->avail_out == 0;
    }
    stream->next_out = NULL;
    return !packer->failed;
}

// The fastest level, since a keyframe is packed in the middle of a game's frame.
m3Packer* m3CreatePacker(m3WriteFn* write, void* context) {
    m3Packer* packer = allocatePacker(write, context);
    if (!packer || deflateInit2(&packer->stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW,
                                MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
        free(packer);
        return NULL;
    }
    deflateSetHeader(&packer->stream, &packer->header);
    pack(packer, Z_NO_FLUSH); // the header goes now, so that no fork needs it
    return packer;
}

m3Packer* m3Packer_Fork(m3Packer* packer, m3WriteFn* write, void* context) {
    m3Packer* fork = packer ? allocatePacker(write, context) : NULL;
    if (!fork || deflateCopy(&fork->stream, &packer->stream) != Z_OK) {
        free(fork);
        return NULL;
    }
    fork->crc = packer->crc;
    fork->failed = packer->failed;
    return fork;
}

// Gives zlib the next share of some bytes, if it has used up the last.
static void feed(z_stream* stream, const Bytef** data, size_t* size) {
    if (stream->avail_in == 0 && *size > 0) {
        stream->next_in = *data;
        stream->avail_in = *size < MOST_AT_ONCE ? (uInt)*size : MOST_AT_ONCE;
        *data += stream->avail_in;
        *size -= stream->avail_in;
    }
}

bool m3Packer_Write(const void* data, size_t size, void* context) {
    m3Packer* packer = context;
    if (!packer || (!data && size > 0)) {
        return false;
    }
    for (const Bytef* next = data; size > 0 && !packer->failed;) {
        feed(&packer->stream, &next, &size);
        pack(packer, Z_NO_FLUSH);
    }
    return !packer->failed;
}

bool m3Packer_Flush(void* packer) {
    return packer && pack(packer, Z_SYNC_FLUSH);
}

bool m3FinishPacker(m3Packer* packer) {
    if (!packer) {
        return false;
    }
    pack(packer, Z_FINISH);
    EndMark mark = makeEndMark(packer->crc);
    bool isWhole = !packer->failed && packer->write(&mark, sizeof mark, packer->context);
    deflateEnd(&packer->stream);
    free(packer);
    return isWhole;
}

bool m3IsPacked(const void* data, size_t size) {
    const uint8_t* bytes = data;
    return bytes && size >= 2 && bytes[0] == 0x1f && bytes[1] == 0x8b;
}

static m3Result fail(m3Error* error, m3Result result, const char* message) {
    if (error) {
        *error = (m3Error){.result = result, .isMisuse = result == m3_errorInvalid};
        (void)snprintf(error->message, sizeof error->message, "%s", message);
    }
    return result;
}

static m3Result failForMemory(m3Error* error) {
    return fail(error, m3_errorCapacity, "there is no room to unpack the data");
}

static bool hasEndMark(const Bytef* data, size_t size) {
    EndMark mark = makeEndMark(0);
    return size >= sizeof mark &&
           memcmp(data + size - sizeof mark, mark.header, sizeof mark.header) == 0;
}

// What may follow the first member: the mark or the start of it, and then only zeros.
static bool endsSoundly(const Bytef* data, size_t memberSize, size_t size) {
    EndMark mark = makeEndMark(crc32_z(0, data, memberSize));
    size_t at = memberSize;
    for (size_t i = 0; i < sizeof mark && at < size && data[at] == ((const Bytef*)&mark)[i]; ++i) {
        ++at;
    }
    while (at < size && data[at] == 0) {
        ++at;
    }
    return at == size;
}

static m3Result unpack(z_stream* stream, const Bytef* data, size_t size, m3WriteFn* write,
                       void* context, m3Error* error) {
    const Bytef* next = data;
    size_t left = size;
    int status = Z_OK;
    while (status == Z_OK) {
        Bytef block[BLOCK];
        feed(stream, &next, &left);
        stream->next_out = block;
        stream->avail_out = sizeof block;
        status = inflate(stream, Z_NO_FLUSH);
        size_t made = sizeof block - stream->avail_out;
        stream->next_out = NULL;
        if (status == Z_MEM_ERROR || (made > 0 && !write(block, made, context))) {
            return failForMemory(error);
        }
    }
    size_t used = size - left - stream->avail_in;
    if (status == Z_STREAM_END ? !endsSoundly(data, used, size) : hasEndMark(data, size)) {
        return fail(error, m3_errorFormat, "the data is damaged: it does not unpack");
    }
    return fail(error, m3_success, "");
}

m3Result m3Unpack(const void* data, size_t size, m3WriteFn* write, void* context, m3Error* error) {
    if (!write) {
        return fail(error, m3_errorInvalid, "write is null");
    }
    if (!m3IsPacked(data, size)) {
        return fail(error, m3_errorFormat, "the data is not packed");
    }
    z_stream stream = {0};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK) {
        return failForMemory(error);
    }
    m3Result result = unpack(&stream, data, size, write, context, error);
    inflateEnd(&stream);
    return result;
}
