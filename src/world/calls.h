// Ops as bytes: the sections that tapes and replay files share.
#pragma once

#include "world/world.h"

#define M3_CALL_TAG "CALL"

// Adds an op that has succeeded, with the ids that it made, to a stream that is running.
void m3WriteCall(m3Stream* stream, const m3Op* op, const void* arguments);

// The op that a call's payload names, or null once the reader has failed. The reader stays put.
const m3Op* m3PeekCall(m3Reader payload);

// Sends a call through the door. Fails the reader if it is refused or makes another id.
bool m3ReplayCall(m3World* world, m3Reader* payload);
