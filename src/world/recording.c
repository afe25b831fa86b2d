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
    m3Stream stream = m3BeginStream(m3_replayFile, def->write, def->context);
    addHash(&stream, M3_HASH_TAG, world);
    m3WriteSection(&stream, M3_KEYFRAME_TAG, writeKeyframe, world);
    if (stream.failed) {
        return refuseBroken(world);
    }
    world->recording = (m3Recording){.stream = stream, .keyframeInterval = def->keyframeInterval};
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
