// Places in an opened replay file, and playing on from them.
#pragma once

#include "world/recording.h"

// As a step to seek: past the calls that follow the last step too.
#define M3_REPLAY_END INT64_MAX

// Just after the hash of a step, or after some of the sections that follow it.
typedef struct m3Cursor {
    m3Sections sections;
    int64_t step;
    int64_t keyframeStep; // of the last keyframe so far
    uint64_t hash;
    bool isCut;
} m3Cursor;

// Each fills in the error if it returns false.
bool m3IsReplayOpen(const m3Replay* replay, const char* name, m3Error* error);
bool m3OpenCursor(m3Cursor* cursor, const m3Replay* replay, m3Error* error);

// Just after the hash of a step that the file has, and after its keyframe if there is one.
bool m3OpenCursorAt(m3Cursor* cursor, const m3Replay* replay, int64_t step, m3Error* error);

// These move on by one section, and to the next step's hash. They are false at the end too.
bool m3Cursor_Advance(m3Cursor* cursor);
bool m3Cursor_NextStep(m3Cursor* cursor);

// The payload of a HASH section or of the end.
uint64_t m3ReadHash(m3Sections* sections);

// A new world from a resolved def, or null with the cause.
m3World* m3SeekReplay(const m3Replay* replay, int64_t step, const m3WorldDef* def, m3Error* error);
