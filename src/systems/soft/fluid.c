// What air and water do to a particle.
//
// Each shows the fluid one area along an axis and another across it, which is what makes a flag
// stream and a sheet glide. Drag is density * speed^2 / 2 on each, taken implicitly.
#include "systems/soft/solver.h"

#define AIR_DENSITY 1.2

// The share of its area with which a surface resists a flow that runs along it.
#define SKIN_FRICTION 0.05

static void sumSkin(const m3Mover* mover) {
    for (int32_t i = 0; i < mover->soft->counts[m3_triangleElement]; ++i) {
        const uint16_t* corners = mover->elements[m3_triangleElement][i].particles;
        m3Double3 first = mover->points[corners[0]].x;
        m3Double3 doubled = m3CrossD(m3SubD(mover->points[corners[1]].x, first),
                                     m3SubD(mover->points[corners[2]].x, first));
        for (int32_t k = 0; k < 3; ++k) {
            mover->airs[corners[k]].axis =
                m3MulAddD(mover->airs[corners[k]].axis, 1.0 / 6.0, doubled);
        }
    }
}

// A sheet's particles show the fluid as much of it as they weigh, however its triangles meet.
static void spreadSheet(const m3Mover* mover) {
    double area = 0.0, mass = 0.0;
    for (int32_t i = 0; i < mover->soft->particleCount; ++i) {
        area += m3LengthD(mover->airs[i].axis);
        mass += mover->points[i].mass;
    }
    for (int32_t i = 0; i < mover->soft->particleCount; ++i) {
        m3Air* air = mover->airs + i;
        air->axis = m3ScaleD(area * mover->points[i].mass / mass, m3NormalizeD(air->axis));
    }
}

static void sumLinks(const m3Mover* mover) {
    for (int32_t i = 0; i < mover->soft->counts[m3_linkElement]; ++i) {
        const uint16_t* ends = mover->elements[m3_linkElement][i].particles;
        m3Double3 span = m3SubD(mover->points[ends[1]].x, mover->points[ends[0]].x);
        for (int32_t k = 0; k < 2; ++k) {
            m3Air* air = mover->airs + ends[k];
            air->axis = m3MulAddD(air->axis, 0.5, span);
            air->across += mover->soft->radius * m3LengthD(span);
        }
    }
}

static void findAreas(const m3Mover* mover) {
    const m3SoftBody* soft = mover->soft;
    bool hasSkin = soft->counts[m3_triangleElement] > 0;
    if (hasSkin) {
        sumSkin(mover);
    } else {
        sumLinks(mover);
    }
    if (hasSkin && soft->counts[m3_volumeElement] == 0) {
        spreadSheet(mover);
    }
    for (m3Air* air = mover->airs; air < mover->airs + soft->particleCount; ++air) {
        if (hasSkin) {
            // A closed skin has a back for every front, and the fluid meets only one of them.
            air->along = (soft->restVolume > 0.0f ? 0.5 : 1.0) * m3LengthD(air->axis);
            air->across = SKIN_FRICTION * air->along;
        } else {
            air->across = m3MaxDouble(air->across, (double)M3_PI * soft->radius * soft->radius);
            air->along = (soft->isChain ? SKIN_FRICTION : 1.0) * air->across;
        }
        air->axis = m3NormalizeD(air->axis);
    }
}

// Half the height over which a particle goes from dry to sunk.
static double halfThickness(const m3SoftBody* soft) {
    bool isSolid = soft->counts[m3_volumeElement] > 0 || soft->restVolume > 0.0f;
    return m3Max(soft->radius, isSolid ? 0.35f * soft->longestLink : 0.0f);
}

static void findWater(const m3SoftStep* step, const m3Mover* mover, const m3Waters* waters) {
    double lookAhead = halfThickness(mover->soft) + step->dt * mover->fastest;
    m3Bounds around = m3GrowBounds(mover->soft->bounds, (float)lookAhead);
    if (m3Waters_Next(waters, 0, &around) == M3_NONE) {
        return;
    }
    for (int32_t i = 0; i < mover->soft->particleCount; ++i) {
        m3Pos3 at = m3PlaceOf(mover, mover->points[i].x);
        m3Pos3 below = m3PlaceOf(mover, m3MulAddD(mover->points[i].x, -lookAhead, mover->up));
        m3Bounds column = m3JoinBounds((m3Bounds){at, at}, (m3Bounds){below, below});
        m3Air* air = mover->airs + i;
        for (int32_t slot = 0; (slot = m3Waters_Next(waters, slot, &column)) != M3_NONE; ++slot) {
            const m3Water* water = waters->waters + slot;
            double level =
                m3MaxDouble(m3DotD(mover->up, m3Between(mover->origin, water->bounds.lower)),
                            m3DotD(mover->up, m3Between(mover->origin, water->bounds.upper)));
            if (!air->water || level > air->level) {
                air->water = water;
                air->level = level;
            }
        }
    }
}

void m3FindFluids(const m3SoftStep* step, m3Mover* mover, const m3Waters* waters) {
    const m3SoftBody* soft = mover->soft;
    for (int32_t i = 0; i < soft->particleCount; ++i) {
        mover->airs[i] = (m3Air){0};
    }
    mover->up = m3Widen(m3FaceNormal(m3SurfaceFace(step->dynamics->settings.gravity)));
    if (soft->pressure > 0.0f) {
        mover->gas = m3MaxDouble(m3EnclosedVolume(step->softs, soft), 0.0) / soft->particleCount;
    }
    findAreas(mover);
    findWater(step, mover, waters);
}

// The fluid as one particle meets it.
typedef struct Fluid {
    m3Double3 velocity;
    double displaced; // in kg
    double viscous;   // in kg/s
    double form;      // in kg/m^3
} Fluid;

static Fluid fluidAt(const m3SoftStep* step, const m3Mover* mover, int32_t index) {
    const m3SoftBody* soft = mover->soft;
    const m3Point* point = mover->points + index;
    const m3Water* water = mover->airs[index].water;
    double depth = mover->airs[index].level - m3DotD(mover->up, point->x);
    double wet = water ? m3MinDouble(0.5 + 0.5 * depth / halfThickness(soft), 1.0) : 0.0;
    if (!water || !(wet > 0.0)) {
        return (Fluid){.velocity = m3Widen(step->dynamics->settings.wind),
                       .form = 0.5 * AIR_DENSITY * soft->airDrag};
    }
    double displaced = wet * water->density * (point->mass / soft->density + mover->gas);
    return (Fluid){m3Widen(water->flow), displaced, displaced * water->drag,
                   0.5 * wet * water->density * water->formDrag};
}

m3Double3 m3Accelerated(const m3SoftStep* step, const m3Mover* mover, int32_t index) {
    const m3Point* point = mover->points + index;
    const m3Air* air = mover->airs + index;
    Fluid fluid = fluidAt(step, mover, index);
    double give = step->h / point->inertia; // from a force to a change of velocity

    double damping = give * point->mass * mover->soft->damping;
    m3Double3 velocity = m3MulAddD(point->velocity, damping / (1.0 + damping),
                                   m3SubD(mover->drift, point->velocity));
    velocity = m3MulAddD(velocity, give * (point->mass - fluid.displaced), mover->gravity);

    m3Double3 through = m3SubD(velocity, fluid.velocity);
    double form = give * fluid.form * m3LengthD(m3SubD(point->velocity, fluid.velocity));
    double keptAlong = 1.0 / (1.0 + give * fluid.viscous + form * air->along);
    double keptAcross = 1.0 / (1.0 + give * fluid.viscous + form * air->across);
    return m3MulAddD(m3MulAddD(fluid.velocity, keptAcross, through),
                     (keptAlong - keptAcross) * m3DotD(through, air->axis), air->axis);
}
