// A character in the middle of a move: a place that can be tried, copied and thrown away, until
// m3Walker_Finish makes it the character's.
//
// It feels its way with a capsule that is larger than its shape by a skin. So the solver never
// finds it touching what it stands on or leans against, and a platform is free to rise under it.
#pragma once

#include "systems/character/characters.h"

// In metres. A small character's is a fortieth of its radius.
#define M3_CHARACTER_SKIN 0.01f

// A capsule that is in a shape by this share of its radius is buried, and casts no longer see it.
#define M3_BURIED_SHARE 0.9f

// How near the ground must be to count as touched, and the slack in the limits of height.
#define M3_TOUCH_DISTANCE 0.003f

typedef struct m3Walker {
    m3Dynamics* dynamics;
    m3Character* character;
    m3Probe probe;
    int32_t carrier;   // a body that its casts pass through, or M3_NONE
    m3Capsule capsule; // with its skin, in the body's frame
    m3Pose pose;
    m3Vec3 up;
    m3ProbeHit ground; // its shape is M3_NONE in the air
} m3Walker;

m3Walker m3StartWalker(m3Dynamics* dynamics, m3Character* character);
void m3Walker_Finish(const m3Walker* walker);

static inline bool m3Walker_IsGrounded(const m3Walker* walker) {
    return walker->ground.shape != M3_NONE;
}

static inline bool m3Walker_CanStandOn(const m3Walker* walker, m3Vec3 normal) {
    return m3Dot(normal, walker->up) >= walker->character->slopeCosine - 1e-5f;
}

// Moves it until it hits something, and says whether it did. If not, the fraction is 1.
bool m3Walker_Advance(m3Walker* walker, m3Vec3 translation, m3ProbeHit* hit);

// The deepest touch of a shape within `margin`, if there is one: its normal and its depth.
bool m3Walker_Touch(const m3Walker* walker, int32_t shape, float margin, m3Vec3* normal,
                    float* depth);

// Moves it out of what it overlaps, but through nothing else. False if it is still buried.
bool m3Walker_Recover(m3Walker* walker);

// Whether a hit is on the edge of a tread that has a floor no more than `rise` below it. If so, the
// hit gets the tread's normal.
bool m3Walker_IsStep(const m3Walker* walker, m3ProbeHit* hit, float rise);

// Lets it down by up to `distance`, sliding off what is too steep, and sets its ground. It may
// rest on the edge of a step of up to `rise`.
void m3Walker_Descend(m3Walker* walker, float distance, float rise);

// Sets its ground from what it touches, and leaves it where it is. Only one that has a ground
// may rest on an edge.
void m3Walker_FeelGround(m3Walker* walker, float rise);
