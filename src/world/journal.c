// The journal: a tape of the ops that succeeded, and playing one back.
#include "world/calls.h"
#include "world/snapshot.h"

// A buffer that is used again may still hold the end of an earlier tape that began the same way.
// So an overflow spoils the header too.
static bool appendToJournal(const void* data, size_t size, void* context) {
    m3Buffer* buffer = context;
    bool fits = m3Buffer_Append(data, size, buffer);
    if (!fits && buffer->capacity > 0) {
        buffer->bytes[0] = 0;
    }
    return fits;
}

void m3BreakStreams(m3World* world) {
    world->journal.failed = world->recording.stream.failed = true;
    if (world->journal.write == appendToJournal) {
        world->journalBuffer.bytes[0] = 0;
    }
}

static m3Result startJournal(m3World* world, m3WriteFn* write, void* context, m3Buffer buffer) {
    m3FloatMode hostMode;
    m3Result result = m3BeginChange(world, &hostMode);
    if (result != m3_success) {
        return result;
    }
    if (world->journal.write) {
        result = m3Misuse(world, m3_errorState, NULL, "a journal is already running");
    } else {
        world->journalBuffer = buffer;
        m3Stream journal = m3BeginStream(m3_tapeFile, write, context);
        if (journal.failed) {
            result = m3Refuse(world, m3_errorCapacity, "the tape has no room for its header");
        } else {
            world->journal = journal;
        }
    }
    m3EndChange(world, hostMode);
    return result;
}

m3Result m3World_StartJournal(m3World* world, void* buffer, size_t capacity) {
    if (!world || !buffer) {
        return m3RefuseNull(world, "buffer");
    }
    m3Buffer target = {.bytes = buffer, .capacity = capacity};
    return startJournal(world, appendToJournal, &world->journalBuffer, target);
}

m3Result m3World_StartJournalStream(m3World* world, m3WriteFn* write, void* context) {
    if (!world || !write) {
        return m3RefuseNull(world, "write");
    }
    return startJournal(world, write, context, (m3Buffer){0});
}

static m3Result stopJournal(m3World* world, size_t* size) {
    if (!world->journal.write) {
        return m3Misuse(world, m3_errorState, NULL, "no journal is running");
    }
    m3Stream journal = world->journal;
    world->journal = (m3Stream){0};
    m3WriteSection(&journal, M3_END_TAG, NULL, NULL);
    if (journal.failed) {
        return m3Refuse(world, m3_errorCapacity, "the journal ran out of room, and is not whole");
    }
    *size = journal.size;
    return m3_success;
}

m3Result m3World_StopJournal(m3World* world, size_t* size) {
    size_t written = 0;
    m3FloatMode hostMode;
    m3Result result = m3BeginChange(world, &hostMode);
    if (result == m3_success) {
        result = stopJournal(world, &written);
        m3EndChange(world, hostMode);
    }
    if (size) {
        *size = written;
    }
    return result;
}

static bool checkTape(m3Sections sections) {
    while (m3NextSection(&sections)) {
        if (!m3SectionIs(&sections, M3_CALL_TAG)) {
            m3Reader_Fail(&sections.reader, m3_errorFormat, "a section is not a call");
        }
    }
    return !m3Reader_Failed(&sections.reader);
}

// Plays a tape in `trial`, on a copy of the world's state. If that fails, the copy is gone.
static bool playOnCopy(const m3World* world, m3World* trial, m3Sections sections) {
    m3Error* error = sections.reader.error;
    trial->def = world->def;
    trial->tasks = world->tasks;
    trial->simd = world->simd;
    trial->totals = world->totals;
    trial->profile = world->profile;
    m3State* copy = m3CopyState(world, error);
    if (copy) {
        m3InstallState(trial, copy);
    }
    for (size_t call = 1; trial->state && m3NextSection(&sections); ++call) {
        if (!m3ReplayCall(trial, &sections.payload)) {
            m3Error_During(error, "call %zu", call);
            m3DestroyState(trial->state);
            trial->state = NULL;
        }
    }
    return trial->state != NULL;
}

// What a stream has written cannot be taken back, so the streams hear the calls in a second run,
// once the first has succeeded. Only the allocator can fail that one, and then they are not whole.
static void playForStreams(m3World* world, m3Sections sections) {
    m3World trial = {.journal = world->journal, .recording = world->recording};
    bool played = playOnCopy(world, &trial, sections);
    m3DestroyState(trial.state);
    world->journal = trial.journal;
    world->recording = trial.recording;
    if (!played) {
        m3BreakStreams(world);
    }
}

static m3Result replayJournal(m3World* world, const void* data, size_t size) {
    m3Error error;
    m3Sections sections;
    m3World trial = {0};
    if (m3OpenSections(&sections, m3_tapeFile, data, size, &error) && checkTape(sections)) {
        sections.isChecked = true;
        playOnCopy(world, &trial, sections);
    }
    if (!trial.state) {
        m3Error_During(&error, "cannot replay the tape");
        return m3Report(world, &error);
    }
    if (world->journal.write || world->recording.stream.write) {
        playForStreams(world, sections);
    }
    m3InstallState(world, trial.state);
    world->totals = trial.totals;
    world->profile = trial.profile;
    return m3_success;
}

m3Result m3World_ReplayJournal(m3World* world, const void* data, size_t size) {
    if (!data && size > 0) {
        return m3RefuseNull(world, "data");
    }
    m3FloatMode hostMode;
    m3Result result = m3BeginChange(world, &hostMode);
    if (result == m3_success) {
        result = replayJournal(world, data, size);
        m3EndChange(world, hostMode);
    }
    return result;
}
