// Replay files. After the header come a hash and a keyframe of the state that the file starts in;
// then the calls, with a hash after each step and now and then a keyframe after the hash; then the
// end, which holds one more hash. Attachments may come between calls.
#pragma once

#include "world/world.h"

#define M3_KEYFRAME_TAG "SNAP"
#define M3_HASH_TAG "HASH"
#define M3_ATTACHMENT_TAG "NOTE"

bool m3IsAttachmentName(const char* name);

// Adds an op that has succeeded to the world's recording, if it has one.
void m3RecordCall(m3World* world, const m3Op* op, const void* arguments);
