// Opening replay files: their summary, index and attachments, and cursors over their sections.
//
// Opening checks every checksum and the order of the sections, and the other calls skip the
// checksums. They still trust no byte, since the file's memory is the host's.
#include <float.h>
#include <inttypes.h>

#include "world/calls.h"
#include "world/replay.h"

uint64_t m3ReadHash(m3Sections* sections) {
    uint64_t hash;
    M3_READ(&sections->payload, hash);
    m3ExpectEnd(&sections->payload);
    return hash;
}

static float stepLength(m3Reader call) {
    float dt = 0.0f;
    m3ReadCount(&call, INT32_MAX); // the code
    m3ReadCount(&call, INT32_MAX); // the number of arguments, of which this is the first
    M3_READ(&call, dt);
    if (!(dt > 0.0f && dt <= FLT_MAX)) {
        m3Reader_Fail(&call, m3_errorFormat, "a step has no length");
    }
    return dt;
}

static m3Attachment readAttachment(m3Reader* payload) {
    m3Attachment attachment = {0};
    if (m3ReadText(payload, attachment.name, sizeof attachment.name) &&
        !m3IsAttachmentName(attachment.name)) {
        m3Reader_Fail(payload, m3_errorFormat, "an attachment has no proper name");
    }
    attachment.data = payload->at;
    attachment.size = m3Reader_Left(payload);
    return attachment;
}

// What a file comes to, as far as some section.
typedef struct Tally {
    int64_t stepCount, opCount, keyframeCount, keyframeStep;
    double duration;
    uint64_t hash;
    size_t size;
} Tally;

static void addSection(m3Sections* sections, bool followsHash, Tally* tally) {
    if (followsHash && m3SectionIs(sections, M3_KEYFRAME_TAG)) {
        tally->keyframeCount += 1;
        tally->keyframeStep = tally->stepCount;
    } else if (m3SectionIs(sections, M3_ATTACHMENT_TAG)) {
        readAttachment(&sections->payload);
    } else if (!m3SectionIs(sections, M3_CALL_TAG)) {
        m3Reader_Fail(&sections->reader, m3_errorFormat, "a section is out of place");
    } else {
        tally->opCount += 1;
        if (m3IsStep(m3PeekCall(sections->payload))) {
            tally->duration += stepLength(sections->payload);
            tally->stepCount += m3ExpectSection(sections, M3_HASH_TAG);
            tally->hash = m3ReadHash(sections);
        }
    }
}

// The index has an entry for every nth step, where n is the least power of two that makes them fit:
// the offset of the step's hash, and the step of the last keyframe before that.
enum {
    ENTRY_COUNT = sizeof((m3Replay*)0)->stepOffsets / sizeof(size_t)
};

static int64_t strideFor(int64_t stepCount) {
    int64_t stride = 1;
    while (stepCount / stride >= ENTRY_COUNT) {
        stride *= 2;
    }
    return stride;
}

static void addToIndex(m3Replay* replay, const Tally* tally, size_t offset) {
    int64_t step = tally->stepCount, stride = strideFor(step);
    if (stride != strideFor(step - 1)) {
        for (size_t i = 1; i < ENTRY_COUNT / 2; ++i) {
            replay->stepOffsets[i] = replay->stepOffsets[2 * i];
            replay->keyframeSteps[i] = replay->keyframeSteps[2 * i];
        }
    }
    if (step % stride == 0) {
        replay->stepOffsets[step / stride] = offset;
        replay->keyframeSteps[step / stride] = tally->keyframeStep;
    }
}

static size_t offsetOf(const m3Replay* replay, const uint8_t* place) {
    return (size_t)(place - (const uint8_t*)replay->data);
}

// Whether the last bytes are an end section, even one with a fault in it: either its tag and size
// are right, or its checksum is what it would be if they were.
static bool hasEnding(const m3Replay* replay) {
    uint64_t before, checksum;
    uint8_t ending[M3_TAG_SIZE + 1 + sizeof(uint64_t)] = M3_END_TAG "\x08";
    const size_t headSize = M3_TAG_SIZE + 1;
    const uint8_t* at =
        (const uint8_t*)replay->data + replay->size - sizeof checksum - sizeof ending;
    memcpy(&before, at - sizeof before, sizeof before);
    memcpy(ending + headSize, at + headSize, sizeof ending - headSize);
    memcpy(&checksum, at + sizeof ending, sizeof checksum);
    return memcmp(at, ending, headSize) == 0 ||
           m3Checksum(before, ending, sizeof ending) == checksum;
}

static Tally summarize(m3Sections* sections, m3Replay* replay) {
    m3ExpectSection(sections, M3_HASH_TAG);
    Tally tally = {.keyframeCount = 1, .hash = m3ReadHash(sections)};
    if (!m3ExpectSection(sections, M3_KEYFRAME_TAG)) {
        return tally;
    }
    addToIndex(replay, &tally, M3_HEADER_SIZE);

    // What the file comes to if it is cut short: no call counts until a whole step follows it.
    Tally whole = tally;
    for (bool followsHash = false; !m3Reader_Failed(&sections->reader);) {
        tally.size = offsetOf(replay, sections->reader.at);
        if (followsHash) {
            addToIndex(replay, &tally, offsetOf(replay, sections->tag));
        }
        if (followsHash || tally.opCount == whole.opCount) {
            whole = tally;
        }
        if (!m3NextSection(sections)) {
            break;
        }
        addSection(sections, followsHash, &tally);
        followsHash = m3SectionIs(sections, M3_HASH_TAG);
    }
    // A crash may leave anything after the last section that reached the disk, but not an ending.
    replay->isCut = sections->isTorn && !hasEnding(replay);
    if (replay->isCut) {
        *sections->reader.error = (m3Error){.result = m3_success};
        return whole;
    }
    tally.hash = m3ReadHash(sections);
    tally.size = replay->size;
    return tally;
}

static void openReplay(m3Replay* replay, m3Error* error) {
    m3Sections sections;
    if (!m3OpenSections(&sections, m3_replayFile, replay->data, replay->size, error)) {
        return;
    }
    Tally tally = summarize(&sections, replay);
    if (error->result != m3_success) {
        m3Error_During(error, "after step %" PRId64, tally.stepCount);
    }
    replay->size = tally.size;
    replay->formatVersion = sections.formatVersion;
    replay->simulationRevision = sections.simulationRevision;
    replay->stepCount = tally.stepCount;
    replay->opCount = tally.opCount;
    replay->keyframeCount = tally.keyframeCount;
    replay->duration = tally.duration;
    replay->finalHash = tally.hash;
}

m3Result m3OpenReplay(const void* data, size_t size, m3Replay* replay, m3Error* error) {
    m3Error spare;
    error = error ? error : &spare;
    if (!replay) {
        return m3FailArgument(error, m3_errorInvalid, "replay", "is null");
    }
    *replay = (m3Replay){0};
    if (!data && size > 0) {
        return m3FailArgument(error, m3_errorInvalid, "data", "is null");
    }
    m3FloatMode hostMode = m3EnterFloatMode();
    replay->data = data ? data : "";
    replay->size = size;
    openReplay(replay, error);
    if (error->result != m3_success) {
        *replay = (m3Replay){0};
    }
    m3LeaveFloatMode(hostMode);
    return error->result;
}

bool m3IsReplayOpen(const m3Replay* replay, const char* name, m3Error* error) {
    if (!replay || !replay->data) {
        m3FailArgument(error, m3_errorInvalid, name, "has not been opened");
        return false;
    }
    return true;
}

bool m3OpenCursor(m3Cursor* cursor, const m3Replay* replay, m3Error* error) {
    *cursor = (m3Cursor){.step = -1, .isCut = replay->isCut};
    bool opened =
        m3OpenSections(&cursor->sections, m3_replayFile, replay->data, replay->size, error);
    cursor->sections.isChecked = true;
    return opened;
}

bool m3Cursor_Advance(m3Cursor* cursor) {
    bool isAtCut = cursor->isCut && m3Reader_Left(&cursor->sections.reader) == 0;
    if (isAtCut || !m3NextSection(&cursor->sections)) {
        return false;
    }
    if (m3SectionIs(&cursor->sections, M3_HASH_TAG)) {
        cursor->step += 1;
        cursor->hash = m3ReadHash(&cursor->sections);
    } else if (m3SectionIs(&cursor->sections, M3_KEYFRAME_TAG)) {
        cursor->keyframeStep = cursor->step;
    }
    return true;
}

bool m3Cursor_NextStep(m3Cursor* cursor) {
    int64_t step = cursor->step;
    while (cursor->step == step && m3Cursor_Advance(cursor)) {
    }
    return cursor->step > step;
}

bool m3OpenCursorAt(m3Cursor* cursor, const m3Replay* replay, int64_t step, m3Error* error) {
    if (!m3OpenCursor(cursor, replay, error)) {
        return false;
    }
    int64_t stride = strideFor(replay->stepCount);
    m3Take(&cursor->sections.reader, replay->stepOffsets[step / stride] - M3_HEADER_SIZE);
    cursor->step = step - step % stride - 1;
    cursor->keyframeStep = replay->keyframeSteps[step / stride];
    while (cursor->step < step && m3Cursor_Advance(cursor)) {
    }
    m3Cursor next = *cursor;
    if (m3Cursor_Advance(&next) && m3SectionIs(&next.sections, M3_KEYFRAME_TAG)) {
        *cursor = next;
    }
    if (cursor->step != step) {
        m3Reader_Fail(&cursor->sections.reader, m3_errorFormat,
                      "the file has changed since it was opened");
    }
    return !m3Reader_Failed(&cursor->sections.reader);
}

int64_t m3Replay_GetAttachments(const m3Replay* replay, m3Attachment* attachments,
                                int64_t capacity) {
    m3Error error;
    m3Cursor cursor;
    int64_t count = 0;
    if (!m3IsReplayOpen(replay, "replay", &error) || !m3OpenCursor(&cursor, replay, &error)) {
        return 0;
    }
    while (m3Cursor_Advance(&cursor)) {
        if (m3SectionIs(&cursor.sections, M3_ATTACHMENT_TAG)) {
            if (attachments && count < capacity) {
                attachments[count] = readAttachment(&cursor.sections.payload);
                attachments[count].step = cursor.step;
            }
            count += 1;
        }
    }
    return count;
}
