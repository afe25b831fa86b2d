// Writes actors into the dirty pages of the occupancy volume. Glass and planes are left out.
#pragma once

#include "render/occupancy.h"

void m3Voxelize(m3Occupancy* volume, m3TileStore* store, const m3Actor* actor);

// How far an actor's cells may stick out of its surface, in cells along each axis.
float m3ClearanceOf(const m3Occupancy* volume, const m3Actor* actor);
