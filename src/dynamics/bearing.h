// Keeps the point that bore a patch's load among the four that stand for it.
//
// Four points cannot span a round outline. A disc whose weight is near the rim of its support tips
// over the side of their polygon, until the corner beyond it is the deepest and takes the old one's
// place. It would then tip back, for ever. With both corners it rests.
#pragma once

#include "dynamics/manifold.h"

// `then` and `now` are the contact's reference when the old manifolds were made, and at present.
void m3KeepBearing(m3Patch* patch, const m3PatchFrame* frame, const m3ManifoldSet* old,
                   const m3Pose* then, const m3Pose* now);
