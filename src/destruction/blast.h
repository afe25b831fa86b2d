// Explosions and carves: which cells go, and how bodies are pushed.
#pragma once

#include "destruction/rim.h"
#include "destruction/shield.h"

// Says which shapes a blast or a carve may touch.
typedef struct m3Admission {
    m3VisitFn* admits;
    void* context;
} m3Admission;

// If the volumes run out of room it still pushes, and carves chunks, and counts a dropped carve.
void m3Explode(m3Destruction* destruction, const m3ExplosionDef* def, m3Admission admission);

// False, with nothing changed, if the volumes run out of room.
bool m3Carve(m3Destruction* destruction, const m3CarveDef* def, m3Admission admission,
             int64_t* cleared);

// Lists them in edit->shapes, in slot order, and returns their number. They are found by bounds.
int32_t m3ListVoxelShapesNear(m3Destruction* destruction, m3Pos3 center, float radius,
                              m3Admission admission);

// A blast, with what all its shapes need of it worked out.
typedef struct m3Blast {
    const m3ExplosionDef* def;
    m3Vec3 axis;              // of the cone, or zero
    double cosine;            // of the cone
    const m3Rim* rim;         // for a ragged carve
    const m3Horizon* horizon; // for a carve with occlusion
} m3Blast;

m3Blast m3MakeBlast(const m3ExplosionDef* def);

// The share of its impulse that is left at a distance.
static inline float m3BlastStrength(const m3ExplosionDef* def, float distance) {
    float beyond = distance - def->radius;
    return beyond > 0.0f ? m3Max(1.0f - beyond / def->falloff, 0.0f) : 1.0f;
}

// `axis` and `offset` are in the same frame.
static inline bool m3IsInCone(const m3Blast* blast, m3Vec3 axis, m3Double3 offset) {
    double length = m3LengthD(offset);
    return m3IsZero(blast->axis) || m3DotD(offset, m3Widen(axis)) >= blast->cosine * length;
}

// Cuts a draft by a sphere or capsule. With a blast, that is cut down by the blast's rules.
void m3CarveDraft(m3Destruction* destruction, m3Draft* draft, const m3CarveDef* cut,
                  const m3Blast* blast);

// Gives a draft that has been cut its carve event. `counts` are the lost cells, by palette index.
void m3DescribeCut(const m3Destruction* destruction, m3Draft* draft,
                   const int64_t counts[M3_PALETTE_SIZE]);
