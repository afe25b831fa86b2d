// Writing a replay file as the world runs. Nothing here allocates: the bytes go to the host.
#include "world/recording.h"

#include "world/calls.h"
#include "world/snapshot.h"

static void writeHash(m3Writer* writer, const void* hash) {
    m3Write(writer, hash, sizeof(uint64_t));
}

static void addHash(m3Stream* stream, const char* tag, const m3World* world) {
    uint64_t hash = m3HashState(world->state);
    m3WriteSection(stream, tag, writeHash, &hash);
}

static bool passOn(const void* data, size_t size, void* writer) {
    m3Write(writer, data, size);
    return true;
}

static void writeKeyframe(m3Writer* writer, const void* world) {
    if (writer->purpose == m3_measuring) {
        writer->size += m3WriteSnapshot(world, NULL, NULL).size;
    } else {
        m3WriteSnapshot(world, passOn, writer);
    }
}

static void flush(m3Recording* recording) {
    m3Stream* stream = &recording->stream;
    if (recording->flush && !stream->failed) {
        stream->failed = !recording->flush(stream->context);
    }
}

void m3RecordCall(m3World* world, const m3Op* op, const void* arguments) {
    m3Recording* recording = &world->recording;
    if (!recording->stream.write || recording->stream.failed) {
        return;
    }
    m3WriteCall(&recording->stream, op, arguments);
    if (m3IsStep(op)) {
        addHash(&recording->stream, M3_HASH_TAG, world);
        recording->stepCount += 1;
        int32_t interval = recording->keyframeInterval;
        if (interval > 0 && recording->stepCount % interval == 0) {
            m3WriteSection(&recording->stream, M3_KEYFRAME_TAG, writeKeyframe, world);
        }
        flush(recording);
    }
}

static m3Result refuseBroken(const m3World* world) {
    return m3Refuse(world, m3_errorCapacity, "a write failed, so the recording is not whole");
}

static m3Result startRecording(m3World* world, const m3RecordingDef* def) {
    m3Error error;
    if (m3CheckRecord(world, &m3RecordingDefSchema, def, &error) != m3_success) {
        m3Error_Within(&error, "def");
        error.isMisuse = true;
        return m3Report(world, &error);
    }
    if (!def->write) {
        return m3RefuseNull(world, "def.write");
    }
    if (world->recording.stream.write) {
        return m3Misuse(world, m3_errorState, NULL, "a recording is already running");
    }
    m3Recording recording = {.stream = m3BeginStream(m3_replayFile, def->write, def->context),
                             .flush = def->flush,
                             .keyframeInterval = def->keyframeInterval};
    addHash(&recording.stream, M3_HASH_TAG, world);
    m3WriteSection(&recording.stream, M3_KEYFRAME_TAG, writeKeyframe, world);
    flush(&recording);
    if (recording.stream.failed) {
        return refuseBroken(world);
    }
    world->recording = recording;
    return m3_success;
}

m3Result m3World_StartRecording(m3World* world, const m3RecordingDef* def) {
    if (!def) {
        return m3RefuseNull(world, "def");
    }
    m3FloatMode hostMode;
    m3Result result = m3BeginChange(world, &hostMode);
    if (result == m3_success) {
        result = startRecording(world, def);
        m3EndChange(world, hostMode);
    }
    return result;
}

// With a `write`, the end goes there and the recording goes on.
static m3Result endRecording(m3World* world, m3WriteFn* write, void* context) {
    m3FloatMode hostMode;
    m3Result result = m3BeginChange(world, &hostMode);
    if (result != m3_success) {
        return result;
    }
    m3Stream stream = world->recording.stream;
    if (!stream.write) {
        result = m3Misuse(world, m3_errorState, NULL, "no recording is running");
    } else {
        if (write) {
            stream.write = write;
            stream.context = context;
        } else {
            world->recording = (m3Recording){0};
        }
        addHash(&stream, M3_END_TAG, world);
        result = stream.failed ? refuseBroken(world) : m3_success;
    }
    m3EndChange(world, hostMode);
    return result;
}

m3Result m3World_SealRecording(m3World* world, m3WriteFn* write, void* context) {
    return write ? endRecording(world, write, context) : m3RefuseNull(world, "write");
}

m3Result m3World_StopRecording(m3World* world) {
    return endRecording(world, NULL, NULL);
}

bool m3IsAttachmentName(const char* name) {
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/");
    return length > 0 && length < sizeof((m3Attachment*)0)->name && name[length] == '\0';
}

static void writeAttachment(m3Writer* writer, const void* context) {
    const m3Attachment* attachment = context;
    m3WriteText(writer, attachment->name);
    m3Write(writer, attachment->data, attachment->size);
}

static m3Result attach(m3World* world, const char* name, const void* data, size_t size) {
    m3Recording* recording = &world->recording;
    if (!recording->stream.write) {
        return m3Misuse(world, m3_errorState, NULL, "no recording is running");
    }
    if (!m3IsAttachmentName(name)) {
        return m3Misuse(world, m3_errorInvalid, "name",
                        "must be 1 to 63 of the ASCII letters, digits and . _ - /");
    }
    m3Attachment attachment = {.data = data, .size = size};
    memcpy(attachment.name, name, strlen(name) + 1);
    m3WriteSection(&recording->stream, M3_ATTACHMENT_TAG, writeAttachment, &attachment);
    flush(recording);
    return recording->stream.failed ? refuseBroken(world) : m3_success;
}

m3Result m3World_AttachToRecording(m3World* world, const char* name, const void* data,
                                   size_t size) {
    if (!name || (!data && size > 0)) {
        return m3RefuseNull(world, name ? "data" : "name");
    }
    m3FloatMode hostMode;
    m3Result result = m3BeginChange(world, &hostMode);
    if (result == m3_success) {
        result = attach(world, name, data, size);
        m3EndChange(world, hostMode);
    }
    return result;
}
