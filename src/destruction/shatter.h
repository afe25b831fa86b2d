// Breaking carved cells into chips.
//
// Sites lie on a lattice of the chip size, each moved by a hash of its place and the seed. A chip
// is a group of linked cells that have the same nearest site.
#pragma once

#include "destruction/edit.h"

// Turns a draft's rubble into fragments, and empties it whether or not there is room.
void m3Shatter(m3Destruction* destruction, m3Draft* draft);
