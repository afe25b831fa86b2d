// What the creates of every kind of shape share.
#pragma once

#include "world/world.h"

// The stored fields, but for the geometry.
m3Shape m3ShapeFromDef(int32_t body, m3ShapeType type, const m3ShapeDef* def);

// Refuses unless this many shape slots are free.
m3Result m3CheckShapeRoom(const m3World* world, int32_t count);
m3Result m3CheckVolumeRoom(const m3World* world, int32_t count);

// The def's density, or the one that gives its mass to a shape that weighs `unitMass` at density 1.
m3Result m3DensityFor(const m3World* world, const m3ShapeDef* def, float unitMass, float* density);
