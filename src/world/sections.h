// The container of snapshots, tapes and replay files: a header, then checksummed sections.
//
// Each checksum starts from the one before, so sections cannot be lost or reordered unseen, and
// each kind of file ends with a section that says so. docs/formats.md has the layout.
#pragma once

#include "world/stream.h"

// Rises when stored data changes in a way that earlier releases cannot read.
#define M3_FORMAT_VERSION 1

enum {
    M3_HEADER_SIZE = 24,
    M3_TAG_SIZE = 4,
};

#define M3_END_TAG "DONE"

typedef enum m3FileKind {
    m3_snapshotFile,
    m3_tapeFile,
    m3_replayFile,
} m3FileKind;

// A file while it is being written. With no `write`, it is only measured.
typedef struct m3Stream {
    m3WriteFn* write;
    void* context;
    uint64_t checksum;
    size_t size;
    bool failed; // nothing more is written, so the file never gets its end
} m3Stream;

m3Stream m3BeginStream(m3FileKind kind, m3WriteFn* write, void* context);

// `payload` is called once to measure and once to write. Null is an empty section.
typedef void m3PayloadFn(m3Writer* writer, const void* context);
void m3WriteSection(m3Stream* stream, const char* tag, m3PayloadFn* payload, const void* context);

// A file while it is being read. A copy of it marks a place to come back to.
typedef struct m3Sections {
    m3Reader reader;
    uint32_t formatVersion, simulationRevision;
    uint64_t checksum;
    bool isChecked; // the checksums have been compared before, and need not be again
    bool isTorn;    // the failure is that no section with a right checksum comes next

    const uint8_t* tag; // of the present section
    m3Reader payload;
} m3Sections;

// Clears `error`, which from then on holds the first failure of the file or of any payload.
bool m3OpenSections(m3Sections* sections, m3FileKind kind, const void* data, size_t size,
                    m3Error* error);

// Moves on. Returns false after a failure, and at the end section, whose payload can still be read.
bool m3NextSection(m3Sections* sections);

static inline bool m3SectionIs(const m3Sections* sections, const char* tag) {
    return memcmp(sections->tag, tag, M3_TAG_SIZE) == 0;
}

// Moves on to a section that must come next.
bool m3ExpectSection(m3Sections* sections, const char* tag);

// Fails a reader that has bytes left.
bool m3ExpectEnd(m3Reader* reader);
