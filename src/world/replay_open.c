// Opening replay files: their summary and attachments, and cursors over their sections.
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

static void addSection(m3Sections* sections, bool followsHash, m3Replay* replay) {
    if (followsHash && m3SectionIs(sections, M3_KEYFRAME_TAG)) {
        replay->keyframeCount += 1;
    } else if (m3SectionIs(sections, M3_ATTACHMENT_TAG)) {
        readAttachment(&sections->payload);
    } else if (!m3SectionIs(sections, M3_CALL_TAG)) {
        m3Reader_Fail(&sections->reader, m3_errorFormat, "a section is out of place");
    } else {
        replay->opCount += 1;
        if (m3IsStep(m3PeekCall(sections->payload))) {
            replay->duration += stepLength(sections->payload);
            replay->stepCount += m3ExpectSection(sections, M3_HASH_TAG);
            replay->finalHash = m3ReadHash(sections);
        }
    }
}

// A wrong size can also send a reader past the last byte, but then the file still has its end.
static bool wasCut(const m3Sections* sections, const m3Replay* replay) {
    const size_t endSize = M3_TAG_SIZE + 1 + 2 * sizeof(uint64_t);
    const uint8_t* end = (const uint8_t*)replay->data + replay->size - endSize;
    return sections->reader.hasRunOut && memcmp(end, M3_END_TAG "\x08", M3_TAG_SIZE + 1) != 0;
}

static void summarize(m3Sections* sections, m3Replay* replay) {
    m3ExpectSection(sections, M3_HASH_TAG);
    replay->finalHash = m3ReadHash(sections);
    if (!m3ExpectSection(sections, M3_KEYFRAME_TAG)) {
        return;
    }
    replay->keyframeCount = 1;

    // What the file comes to if it is cut short: no call counts until a whole step follows it.
    m3Replay whole = *replay;
    for (bool followsHash = false; !m3Reader_Failed(&sections->reader);) {
        if (replay->opCount == whole.opCount || followsHash) {
            whole = *replay;
            whole.size = (size_t)(sections->reader.at - (const uint8_t*)replay->data);
        }
        if (!m3NextSection(sections)) {
            break;
        }
        addSection(sections, followsHash, replay);
        followsHash = m3SectionIs(sections, M3_HASH_TAG);
    }
    replay->finalHash = m3ReadHash(sections);
    if (wasCut(sections, replay)) {
        *replay = whole;
        replay->isCut = true;
        *sections->reader.error = (m3Error){.result = m3_success};
    }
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
    m3Sections sections;
    m3Replay summary = {.data = data ? data : "", .size = size};
    if (m3OpenSections(&sections, m3_replayFile, data, size, error)) {
        summary.formatVersion = sections.formatVersion;
        summary.simulationRevision = sections.simulationRevision;
        summarize(&sections, &summary);
        if (error->result != m3_success) {
            m3Error_During(error, "after step %" PRId64, summary.stepCount);
        }
    }
    if (error->result == m3_success) {
        *replay = summary;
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
    }
    return true;
}

bool m3Cursor_NextStep(m3Cursor* cursor) {
    int64_t step = cursor->step;
    while (cursor->step == step && m3Cursor_Advance(cursor)) {
    }
    return cursor->step > step;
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
