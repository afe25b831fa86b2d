// Making a soft body. A draft is written past the ends of the pools, where nothing counts it until
// it is added, so one that is refused changes nothing.
#pragma once

#include "systems/soft/soft_body.h"

// The most that an element's rest and compliance may be, and the least that its compliance may.
#define M3_ELEMENT_LIMIT 1e20f
#define M3_MIN_COMPLIANCE 1e-20f

typedef struct m3SoftDraft {
    m3SoftBodies* softs;
    m3SoftBody soft;
    m3Particle* particles; // until it is added, their `mass` is their volume
    const char* lacks;     // the capacity that it has outgrown, or null
} m3SoftDraft;

// Makes room for the particles. If that leaves `lacks` set, nothing more may be done with it.
m3SoftDraft m3BeginSoftDraft(m3SoftBodies* softs, int32_t particleCount);

// Takes a slot, which the caller has seen to be free, for a draft that lacks nothing.
int32_t m3AddSoftBody(m3SoftDraft* draft, const m3SoftBodyDef* def);

// Elements go in by kind, in order. Each is at rest as its particles now lie, and one with no
// stiffness is left out. They return it, or null.
m3Element* m3DraftLink(m3SoftDraft* draft, int32_t a, int32_t b, double stiffness);
m3Element* m3DraftBend(m3SoftDraft* draft, const int32_t four[4], double stiffness);
void m3DraftVolume(m3SoftDraft* draft, const int32_t four[4], double modulus);
void m3DraftTriangle(m3SoftDraft* draft, int32_t a, int32_t b, int32_t c);

// A surface's volume over its area, in m.
#define M3_SKIN_THICKNESS 0.0005

// Sets restVolume if every edge of the skin is run along once each way, and it faces outwards.
void m3SealSkin(m3SoftDraft* draft);

// The particles along each of a jelly's edges.
void m3JellyCounts(const m3JellyDef* jelly, int32_t counts[3]);

m3SoftDraft m3DraftRope(m3SoftBodies* softs, const m3RopeDef* rope, float radius);
m3SoftDraft m3DraftCloth(m3SoftBodies* softs, const m3ClothDef* cloth);
m3SoftDraft m3DraftJelly(m3SoftBodies* softs, const m3JellyDef* jelly);
m3SoftDraft m3DraftMesh(m3SoftBodies* softs, const m3SoftMeshDef* mesh, float radius);
