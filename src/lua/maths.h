// Vectors, rotations and transforms as scripts see them: immutable, and in doubles.
#pragma once

#include "lua/object.h"

#include <math.h>
#include <mortar/base.h>

typedef m3Pos3 m3LuaVector;

typedef struct m3LuaRotation {
    double x, y, z, w;
} m3LuaRotation;

typedef struct m3LuaTransform {
    m3LuaVector position;
    m3LuaRotation rotation;
} m3LuaTransform;

// Each adds its constructor to the module table on top.
void m3LuaOpenVec3(lua_State* L);
void m3LuaOpenQuat(lua_State* L);
void m3LuaOpenTransform(lua_State* L);

// `To` returns false, and `Check` raises, unless the value is the userdata, a list of just its
// components or a table of them by name. Both let NaN through. `Push` returns 1.
bool m3LuaToVector(lua_State* L, int index, m3LuaVector* vector);
m3LuaVector m3LuaCheckVector(lua_State* L, int index, const char* name);
int m3LuaPushVector(lua_State* L, m3LuaVector vector);

bool m3LuaToRotation(lua_State* L, int index, m3LuaRotation* rotation);
m3LuaRotation m3LuaCheckRotation(lua_State* L, int index, const char* name);
int m3LuaPushRotation(lua_State* L, m3LuaRotation rotation);

bool m3LuaToTransform(lua_State* L, int index, m3LuaTransform* transform);
int m3LuaPushTransform(lua_State* L, m3LuaTransform transform);

// Reads a table of exactly `count` numbers, as a list or under the keys x, y, z and w.
bool m3LuaToComponents(lua_State* L, int index, double* components, int count);

// The component, from 0, that the key at index 2 names among `count`; or -1.
int m3LuaComponentOfKey(lua_State* L, int count);

static inline m3LuaVector m3LuaAdd(m3LuaVector a, m3LuaVector b) {
    return (m3LuaVector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline m3LuaVector m3LuaSubtract(m3LuaVector a, m3LuaVector b) {
    return (m3LuaVector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline m3LuaVector m3LuaScale(m3LuaVector v, double scale) {
    return (m3LuaVector){v.x * scale, v.y * scale, v.z * scale};
}

static inline double m3LuaDot(m3LuaVector a, m3LuaVector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline m3LuaVector m3LuaCross(m3LuaVector a, m3LuaVector b) {
    return (m3LuaVector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double m3LuaNorm(m3LuaVector v) {
    return sqrt(m3LuaDot(v, v));
}

// Zero stays zero.
static inline m3LuaVector m3LuaNormalize(m3LuaVector v) {
    double norm = m3LuaNorm(v);
    return norm == 0.0 ? v : (m3LuaVector){v.x / norm, v.y / norm, v.z / norm};
}

static inline m3LuaRotation m3LuaConjugate(m3LuaRotation q) {
    return (m3LuaRotation){-q.x, -q.y, -q.z, q.w};
}

// The rotation b, then a.
static inline m3LuaRotation m3LuaCompose(m3LuaRotation a, m3LuaRotation b) {
    return (m3LuaRotation){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                           a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                           a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
                           a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

// v + 2 u x (u x v + w v) / |q|^2. The division keeps lengths for a quaternion that is a unit
// only to float precision, as the engine's are.
static inline m3LuaVector m3LuaRotate(m3LuaRotation q, m3LuaVector v) {
    m3LuaVector u = {q.x, q.y, q.z};
    m3LuaVector inner = m3LuaAdd(m3LuaCross(u, v), m3LuaScale(v, q.w));
    return m3LuaAdd(v, m3LuaScale(m3LuaCross(u, inner), 2.0 / (m3LuaDot(u, u) + q.w * q.w)));
}

static inline m3LuaVector m3LuaToParent(m3LuaTransform t, m3LuaVector point) {
    return m3LuaAdd(t.position, m3LuaRotate(t.rotation, point));
}

static inline m3LuaVector m3LuaToLocal(m3LuaTransform t, m3LuaVector point) {
    return m3LuaRotate(m3LuaConjugate(t.rotation), m3LuaSubtract(point, t.position));
}

static inline m3LuaVector m3LuaWiden(m3Vec3 v) {
    return (m3LuaVector){v.x, v.y, v.z};
}

static inline m3LuaRotation m3LuaWidenQuat(m3Quat q) {
    return (m3LuaRotation){q.x, q.y, q.z, q.w};
}

static inline m3LuaTransform m3LuaWidenPose(m3Pose pose) {
    return (m3LuaTransform){pose.position, m3LuaWidenQuat(pose.rotation)};
}
