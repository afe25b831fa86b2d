// The allocator of a script's worlds.
#pragma once

#include <mortar/base.h>

// A game-sized world reserves far more than it uses. This takes its large blocks as fresh pages,
// which cost nothing until they are touched and go back to the system when it is destroyed.
// malloc promises neither.
m3Allocator m3LuaPageAllocator(void);
