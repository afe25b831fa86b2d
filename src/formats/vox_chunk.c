// Reading a .vox file's chunks, words and dictionaries without leaving their bounds.
#include "formats/vox_chunk.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const uint8_t* m3VoxChunk_Bytes(m3VoxChunk* chunk, size_t count) {
    if (chunk->isCutShort || count > chunk->left) {
        chunk->isCutShort = true;
        return NULL;
    }
    const uint8_t* bytes = chunk->next;
    chunk->next += count;
    chunk->left -= count;
    return bytes;
}

uint32_t m3VoxChunk_Word(m3VoxChunk* chunk) {
    const uint8_t* bytes = m3VoxChunk_Bytes(chunk, 4);
    uint32_t word = 0;
    for (int32_t i = 0; bytes != NULL && i < 4; ++i) {
        word |= (uint32_t)bytes[i] << (8 * i);
    }
    return word;
}

float m3VoxChunk_Float(m3VoxChunk* chunk) {
    uint32_t word = m3VoxChunk_Word(chunk);
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

bool m3VoxChunk_Next(m3VoxChunk* parent, const uint8_t* file, m3VoxChunk* chunk) {
    *chunk = *parent;
    const uint8_t* id = m3VoxChunk_Bytes(parent, 4);
    if (id == NULL) {
        return false;
    }
    chunk->position = (size_t)(id - file);
    for (int32_t i = 0; i < 4; ++i) {
        chunk->id[i] = (char)(id[i] >= ' ' && id[i] <= '~' ? id[i] : '?');
    }
    chunk->left = m3VoxChunk_Word(parent);
    uint32_t childBytes = m3VoxChunk_Word(parent);
    chunk->next = m3VoxChunk_Bytes(parent, chunk->left);
    m3VoxChunk_Bytes(parent, childBytes);
    return !parent->isCutShort;
}

bool m3VoxChunk_Is(const m3VoxChunk* chunk, const char* id) {
    return memcmp(chunk->id, id, 4) == 0;
}

size_t m3VoxSource_Count(const m3VoxSource* source, const char* id) {
    size_t count = 0;
    for (m3VoxChunk rest = source->main, chunk; m3VoxChunk_Next(&rest, source->file, &chunk);) {
        count += m3VoxChunk_Is(&chunk, id);
    }
    return count;
}

static m3VoxText readText(m3VoxChunk* chunk) {
    size_t length = m3VoxChunk_Word(chunk);
    const char* bytes = (const char*)m3VoxChunk_Bytes(chunk, length);
    return (m3VoxText){bytes, bytes != NULL ? length : 0};
}

m3VoxDictionary m3VoxChunk_Dictionary(m3VoxChunk* chunk) {
    uint32_t count = m3VoxChunk_Word(chunk);
    m3VoxDictionary dictionary = {*chunk, count};
    for (uint32_t i = 0; i < count && !chunk->isCutShort; ++i) {
        readText(chunk);
        readText(chunk);
    }
    dictionary.count = chunk->isCutShort ? 0 : count;
    return dictionary;
}

m3VoxText m3VoxDictionary_Find(m3VoxDictionary dictionary, const char* key) {
    for (uint32_t i = 0; i < dictionary.count; ++i) {
        m3VoxText name = readText(&dictionary.pairs);
        m3VoxText value = readText(&dictionary.pairs);
        if (name.length == strlen(key) && name.bytes != NULL &&
            memcmp(name.bytes, key, name.length) == 0) {
            return value;
        }
    }
    return (m3VoxText){NULL, 0};
}

static bool skipOneOf(m3VoxText* text, const char* characters) {
    bool found = text->length > 0 && *text->bytes != '\0' && strchr(characters, *text->bytes);
    text->bytes += found;
    text->length -= found;
    return found;
}

static void skipSpace(m3VoxText* text) {
    while (skipOneOf(text, " \t\r\n")) {
    }
}

// Appends digits to `value`, and returns how many there were.
static double readDigits(m3VoxText* text, double* value) {
    double count = 0.0;
    for (; skipOneOf(text, "0123456789"); count += 1.0) {
        *value = 10.0 * *value + (text->bytes[-1] - '0');
    }
    return count;
}

static double readSign(m3VoxText* text) {
    return !skipOneOf(text, "+") && skipOneOf(text, "-") ? -1.0 : 1.0;
}

static bool readNumber(m3VoxText* text, double* number) {
    double sign = readSign(text);
    double value = 0.0;
    double whole = readDigits(text, &value);
    double fraction = skipOneOf(text, ".") ? readDigits(text, &value) : 0.0;
    double exponent = 0.0;
    if (skipOneOf(text, "eE")) {
        double exponentSign = readSign(text);
        readDigits(text, &exponent);
        exponent *= exponentSign;
    }
    exponent -= fraction;
    if (whole + fraction == 0.0 || whole + fraction > 100.0 || exponent * exponent > 1e4) {
        return false;
    }
    double scale = 1.0;
    for (int32_t i = 0; i * i < (int32_t)(exponent * exponent); ++i) {
        scale *= 10.0;
    }
    *number = sign * (exponent < 0.0 ? value / scale : value * scale);
    return true;
}

bool m3VoxText_Numbers(m3VoxText text, double* numbers, int32_t count) {
    if (text.bytes == NULL) {
        return true;
    }
    for (int32_t i = 0; i < count; ++i) {
        skipSpace(&text);
        if (!readNumber(&text, &numbers[i])) {
            return false;
        }
    }
    skipSpace(&text);
    return text.length == 0 || *text.bytes == '\0';
}

m3Result m3VoxChunk_Refuse(const m3VoxChunk* chunk, m3Error* error, m3Result result,
                           const char* format, ...) {
    *error = (m3Error){.result = result};
    memcpy(error->field, chunk->id, sizeof chunk->id);
    size_t used = (size_t)snprintf(error->message, sizeof error->message,
                                   "%s chunk at byte %zu: ", chunk->id, chunk->position);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
    return result;
}

m3Result m3VoxChunk_CheckWhole(const m3VoxChunk* chunk, m3Error* error) {
    if (chunk->isCutShort) {
        return m3VoxChunk_Refuse(chunk, error, m3_errorFormat, "it is too short for its contents");
    }
    return m3_success;
}
