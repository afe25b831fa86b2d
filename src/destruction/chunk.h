// The rule of chunks: whatever has no path to the bottom layer comes loose.
#pragma once

#include "destruction/edit.h"

// Searches the whole draft, and turns each loose group into a fragment, lowest cell first.
void m3LoosenChunk(m3Destruction* destruction, m3Draft* draft);
