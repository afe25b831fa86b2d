// Welds between chunks that lie side by side.
//
// A chunk's neighbour across a face is the chunk in the lowest slot that sits exactly there. That
// follows from the shapes alone, so welds are not stored.
#pragma once

#include "destruction/voxel_shape.h"

// Finds a chunk's own neighbours, and changes nothing else.
void m3FindWelds(m3Destruction* destruction, int32_t slot);

// After a chunk has come to a place, and before it leaves one: its neighbours learn of it too.
void m3Weld(m3Destruction* destruction, int32_t slot);
void m3Unweld(m3Destruction* destruction, int32_t slot, int32_t leavingBody);

// Ends the reuse of the manifolds that depend on a chunk's cells through a weld.
void m3ExpireWeldedManifolds(m3Destruction* destruction, int32_t slot);
