#include "world/sections.h"

// The same in every format version, so that any release can say what a file is.
typedef struct Header {
    char magic[8];
    uint32_t formatVersion, simulationRevision;
    uint64_t checksum; // of the fields above
} Header;

_Static_assert(sizeof(Header) == M3_HEADER_SIZE, "a header has no padding");

// The line endings show up a file that was copied as text.
static const struct {
    char magic[9];
    const char* name;
} kinds[] = {
    [m3_snapshotFile] = {"M3SNAP\r\n", "a snapshot"},
    [m3_tapeFile] = {"M3TAPE\r\n", "a journal's tape"},
    [m3_replayFile] = {"M3PLAY\r\n", "a replay file"},
};

static uint64_t checksumOf(const Header* header) {
    return m3Checksum(0, (const uint8_t*)header, offsetof(Header, checksum));
}

static void emit(m3Stream* stream, const void* bytes, size_t size) {
    stream->size += size;
    if (stream->write && !stream->failed) {
        stream->failed = !stream->write(bytes, size, stream->context);
    }
}

m3Stream m3BeginStream(m3FileKind kind, m3WriteFn* write, void* context) {
    Header header = {.formatVersion = M3_FORMAT_VERSION,
                     .simulationRevision = M3_SIMULATION_REVISION};
    memcpy(header.magic, kinds[kind].magic, sizeof header.magic);
    header.checksum = checksumOf(&header);

    m3Stream stream = {.write = write, .context = context, .checksum = header.checksum};
    emit(&stream, &header, sizeof header);
    return stream;
}

void m3WriteSection(m3Stream* stream, const char* tag, m3PayloadFn* payload, const void* context) {
    if (stream->failed) {
        return;
    }
    m3Writer writer;
    m3Writer_Begin(&writer, m3_measuring, NULL, NULL);
    if (payload) {
        payload(&writer, context);
    }
    size_t size = writer.size;

    m3Writer_Begin(&writer, stream->write ? m3_storing : m3_measuring, stream->write,
                   stream->context);
    writer.checksum = stream->checksum;
    m3Write(&writer, tag, M3_TAG_SIZE);
    m3WriteCount(&writer, size);
    stream->size += writer.size + size;
    if (payload && stream->write) {
        payload(&writer, context);
    }
    m3Writer_Flush(&writer);

    stream->failed = writer.failed;
    stream->checksum = writer.checksum;
    emit(stream, &writer.checksum, sizeof writer.checksum);
}

static bool checkMagic(m3Reader* reader, m3FileKind kind) {
    size_t size = m3Reader_Left(reader);
    size_t compared = size < 8 ? size : 8;
    if (size == 0) {
        return m3Reader_Fail(reader, m3_errorFormat, "the data is empty");
    }
    if (memcmp(reader->at, kinds[kind].magic, compared) == 0) {
        return true;
    }
    if (size >= 2 && reader->at[0] == 0x1f && reader->at[1] == 0x8b) {
        return m3Reader_Fail(reader, m3_errorFormat,
                             "the data is packed, like a saved replay, and not %s as it stands",
                             kinds[kind].name);
    }
    for (size_t other = 0; other < sizeof kinds / sizeof *kinds; ++other) {
        if (memcmp(reader->at, kinds[other].magic, compared) == 0) {
            return m3Reader_Fail(reader, m3_errorFormat, "the data is %s, not %s",
                                 kinds[other].name, kinds[kind].name);
        }
    }
    return m3Reader_Fail(reader, m3_errorFormat, "the data is not %s", kinds[kind].name);
}

bool m3OpenSections(m3Sections* sections, m3FileKind kind, const void* data, size_t size,
                    m3Error* error) {
    const uint8_t* start = size > 0 ? data : (const uint8_t*)"";
    *error = (m3Error){.result = m3_success};
    *sections = (m3Sections){.reader = {.at = start, .end = start + size, .error = error},
                             .payload = {.error = error}};
    m3Reader* reader = &sections->reader;

    Header header;
    if (!checkMagic(reader, kind) || !M3_READ(reader, header)) {
        return false;
    }
    if (header.checksum != checksumOf(&header) || header.formatVersion == 0) {
        return m3Reader_Fail(reader, m3_errorFormat, "the header is damaged");
    }
    if (header.formatVersion > M3_FORMAT_VERSION) {
        return m3Reader_Fail(reader, m3_errorVersion,
                             "the data has format version %u, and this release reads up to %d",
                             header.formatVersion, M3_FORMAT_VERSION);
    }
    sections->formatVersion = header.formatVersion;
    sections->simulationRevision = header.simulationRevision;
    sections->checksum = header.checksum;
    return true;
}

static bool readSection(m3Sections* sections) {
    m3Reader* reader = &sections->reader;
    const uint8_t* tag = m3Take(reader, M3_TAG_SIZE);
    size_t size = (size_t)m3ReadCount(reader, SIZE_MAX);
    const uint8_t* payload = m3Take(reader, size);
    uint64_t checksum;
    if (!M3_READ(reader, checksum) || !tag || !payload) {
        return false;
    }
    size_t covered = (size_t)(payload - tag) + size;
    if (!sections->isChecked && m3Checksum(sections->checksum, tag, covered) != checksum) {
        return m3Reader_Fail(reader, m3_errorFormat, "the data is damaged: a checksum is wrong");
    }
    sections->checksum = checksum;
    sections->tag = tag;
    sections->payload = (m3Reader){.at = payload, .end = payload + size, .error = reader->error};
    return true;
}

bool m3NextSection(m3Sections* sections) {
    if (m3Reader_Failed(&sections->reader)) {
        return false;
    }
    sections->isTorn = !readSection(sections);
    if (!sections->isTorn && m3SectionIs(sections, M3_END_TAG)) {
        m3ExpectEnd(&sections->reader);
        return false;
    }
    return !sections->isTorn;
}

bool m3ExpectSection(m3Sections* sections, const char* tag) {
    m3NextSection(sections);
    if (!m3Reader_Failed(&sections->reader) && !m3SectionIs(sections, tag)) {
        m3Reader_Fail(&sections->reader, m3_errorFormat, "the section %s is missing", tag);
    }
    return !m3Reader_Failed(&sections->reader);
}

bool m3ExpectEnd(m3Reader* reader) {
    if (m3Reader_Left(reader) > 0) {
        m3Reader_Fail(reader, m3_errorFormat, "there are %zu bytes too many",
                      m3Reader_Left(reader));
    }
    return !m3Reader_Failed(reader);
}
