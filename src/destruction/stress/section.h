// Cross-sections of a node, and how a force strains one. Lengths are in cells, from the brick's
// corner.
//
// Plane sections stay plane, as in beam theory, and stiffness goes with strength. So the strain is
// one linear field over the whole section, whatever its materials, and it is counted in units of
// the strain that breaks:
//
//     strain(r) = F / sum(s) + (J^-1 M) x (r - c)      J = sum(s (|r - c|^2 - (r - c)(r - c)^T))
//
// where s is a cell's strength, c the centre by strength, and M the moment about it.
#pragma once

#include "destruction/stress/structure.h"
#include "destruction/stress/tensor.h"

typedef struct m3Section {
    uint64_t cells, strong;
    int32_t axis;
    double strength; // of all its cells together
    m3Double3 center;
    m3Tensor inertia;
} m3Section;

// One layer of a brick across an axis. Its cell (u, v) is bit u + 8 v, where u and v are the other
// two axes in the order x, y, z.
uint64_t m3LayerOf(const m3Brick* brick, int32_t axis, int32_t layer);
m3Brick m3BrickOfLayer(uint64_t cells, int32_t axis, int32_t layer);

static inline int32_t m3FirstAcross(int32_t axis) {
    return axis == 0 ? 1 : 0;
}

static inline int32_t m3SecondAcross(int32_t axis) {
    return axis == 2 ? 1 : 2;
}

static inline m3Double3 m3PointInLayer(int32_t axis, double along, double u, double v) {
    return axis == 0   ? (m3Double3){along, u, v}
           : axis == 1 ? (m3Double3){u, along, v}
                       : (m3Double3){u, v, along};
}

// The mean of some cells' centres. There is at least one.
m3Double3 m3CenterOfLayer(uint64_t cells, int32_t axis, int32_t layer);
m3Double3 m3CenterOfCells(const m3Brick* cells);

// Of some cells, of which there is at least one, on the plane at `along`.
m3Section m3MeasureSection(const m3Node* node, int32_t axis, int32_t along, uint64_t cells,
                           uint64_t strong);
m3Section m3SectionOfFace(const m3Node* node, const m3NodeFace* face);

// The strain as a field for m3MotionAt. The force is in Pa times cells squared.
m3Spatial m3StrainOf(const m3Section* section, m3Spatial force);

// The greatest strain at any corner, with shear counted as von Mises does.
double m3PeakStrain(const m3Section* section, m3Spatial strain);
