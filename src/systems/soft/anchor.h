// Tying particles to bodies and to cells.
//
// An anchor whose body or cell has gone holds nothing, and is removed when the next step begins.
// Until then, one whose cell left in a fragment may still follow it to that fragment's body.
#pragma once

#include "systems/soft/soft_body.h"

static inline m3PinBank* m3AnchorPins(const m3SoftBodies* softs) {
    return &softs->destruction->pins.banks[m3_softPins];
}

// Takes an anchor slot, which the caller has seen to be free. With a pin, it is on that cell.
void m3AddAnchor(m3SoftBodies* softs, m3Anchor anchor, const m3Pin* pin);

// Ties a free particle to the point of a body where it now is.
void m3AttachParticle(m3SoftBodies* softs, int32_t slot, int32_t particle, int32_t body);

// Frees it, whatever holds it, and wakes the body that it was tied to.
void m3ReleaseParticle(m3SoftBodies* softs, m3Particle* particle);

// The body that an anchor holds and the point in its frame, or M3_NONE.
int32_t m3AnchoredBody(const m3SoftBodies* softs, int32_t anchor, m3Vec3* local);

// After the bodies have moved: puts each tied particle on its anchor.
void m3FollowAnchors(m3SoftBodies* softs);
