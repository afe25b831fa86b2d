// Taking the dynamics out to a snapshot, and putting them together again from one.
//
// Durable: the settings, the body and shape slots, the stored fields of each live body and shape,
// and the source of each hull and mesh. A shape's `geometry.content` is not stored or hashed.
// Cache: each live shape's fat bounds, and the contacts with their manifolds.
//
// To restore into freshly reserved dynamics: zero each live record, fill its stored fields and
// check their ranges, acquire each hull and mesh, then call m3RestoreObjects, and
// m3RestoreContact for each stored contact in order, and last m3FinishRestore. After any refusal
// the dynamics are fit only to be freed.
#pragma once

#include "dynamics/dynamics.h"

typedef struct m3StoredContact {
    m3Pose reference;
    int32_t shapeA, shapeB;
    float slack;
    m3PairHint hint;
    bool isTouching;
    uint8_t manifoldCount;
    uint8_t buckets[M3_MAX_PATCHES]; // zero past manifoldCount
} m3StoredContact;

// Writes the slot of every contact into the `value` of dynamics->scratch.keyed, in the order in
// which they are stored, and returns their number. It changes nothing but scratch.
int32_t m3ListContacts(const m3Dynamics* dynamics);

// Every word of its manifolds and their forces is stored too.
m3StoredContact m3StoreContact(const m3Contact* contact);

// Gives the cells of a restored chunk or volume, or returns false if the shape names none.
typedef bool m3CellInfoFn(int32_t shape, m3CellInfo* info, void* context);

// These check what ranges cannot, and return null, or the reason why the state is not sound.
// With `hasCache` false, the fat bounds are made anew and no contacts follow.
const char* m3RestoreObjects(m3Dynamics* dynamics, bool hasCache, m3CellInfoFn* cellInfo,
                             void* context);
const char* m3RestoreContact(m3Dynamics* dynamics, const m3StoredContact* stored,
                             const m3Manifold* manifolds, const m3Forces* forces);
void m3FinishRestore(m3Dynamics* dynamics);
