// The chunks of a .vox file, and bounded reading of their contents.
//
// A read past the end of a chunk gives zeros and marks the reader as cut short, so a parser reads a
// whole record and then asks once.
#pragma once

#include <mortar/vox.h>

typedef struct m3VoxChunk {
    char id[5];      // with '?' for any byte that does not print
    size_t position; // of its header in the file
    const uint8_t* next;
    size_t left; // bytes of content from `next` on
    bool isCutShort;
} m3VoxChunk;

typedef struct m3VoxText {
    const char* bytes; // null for a key that a dictionary lacks
    size_t length;
} m3VoxText;

// A checked run of key and value pairs.
typedef struct m3VoxDictionary {
    m3VoxChunk pairs;
    uint32_t count;
} m3VoxDictionary;

// Takes the chunk at the front of `parent`, children and all. False if it runs past the end.
bool m3VoxChunk_Next(m3VoxChunk* parent, const uint8_t* file, m3VoxChunk* chunk);
bool m3VoxChunk_Is(const m3VoxChunk* chunk, const char* id);

const uint8_t* m3VoxChunk_Bytes(m3VoxChunk* chunk, size_t count);
uint32_t m3VoxChunk_Word(m3VoxChunk* chunk);
float m3VoxChunk_Float(m3VoxChunk* chunk);
m3VoxDictionary m3VoxChunk_Dictionary(m3VoxChunk* chunk);

m3VoxText m3VoxDictionary_Find(m3VoxDictionary dictionary, const char* key);

// Reads exactly `count` decimal numbers, whatever the locale. An absent text leaves them alone.
bool m3VoxText_Numbers(m3VoxText text, double* numbers, int32_t count);

// Says what is wrong with a chunk, and returns `result`.
m3Result m3VoxChunk_Refuse(const m3VoxChunk* chunk, m3Error* error, m3Result result,
                           const char* format, ...) __attribute__((format(printf, 4, 5)));

// Refuses a chunk that ended before its reader did.
m3Result m3VoxChunk_CheckWhole(const m3VoxChunk* chunk, m3Error* error);

// The parts of a file, each read from the children of MAIN, whose lengths have been checked.
typedef struct m3VoxSource {
    const uint8_t* file;
    m3VoxChunk main;
    m3Error* error;
} m3VoxSource;

size_t m3VoxSource_Count(const m3VoxSource* source, const char* id);
m3Result m3Vox_ReadModels(m3Vox* vox, const m3VoxSource* source);
m3Result m3Vox_ReadPalette(m3Vox* vox, const m3VoxSource* source);
m3Result m3Vox_ReadScene(m3Vox* vox, const m3VoxSource* source);
