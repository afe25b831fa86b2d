// mortar.quat: rotations.
#include "lua/errors.h"
#include "lua/maths.h"
#include "lua/trig.h"
#include "lua/values.h"

typedef struct Quat {
    const m3LuaType* type;
    m3LuaRotation value;
} Quat;

static const m3LuaType quatType = {"quat"};
static const m3LuaRotation identity = {0.0, 0.0, 0.0, 1.0};
static const m3LuaVector xAxis = {1.0, 0.0, 0.0};
static const m3LuaVector yAxis = {0.0, 1.0, 0.0};
static const m3LuaVector zAxis = {0.0, 0.0, 1.0};

bool m3LuaToRotation(lua_State* L, int index, m3LuaRotation* rotation) {
    const Quat* object = m3LuaToObject(L, index, &quatType);
    if (object) {
        *rotation = object->value;
        return true;
    }
    double components[4];
    if (!m3LuaToComponents(L, index, components, 4)) {
        return false;
    }
    *rotation = (m3LuaRotation){components[0], components[1], components[2], components[3]};
    return true;
}

m3LuaRotation m3LuaCheckRotation(lua_State* L, int index, const char* name) {
    m3LuaRotation rotation;
    if (!m3LuaToRotation(L, index, &rotation)) {
        m3LuaMisuse(L, "%s must be a quaternion {x, y, z, w}, not %s", name,
                    m3LuaDescribe(L, index));
    }
    return rotation;
}

int m3LuaPushRotation(lua_State* L, m3LuaRotation rotation) {
    Quat* object = m3LuaNewObject(L, &quatType, sizeof(Quat), 0);
    object->value = rotation;
    return 1;
}

static m3LuaRotation self(lua_State* L) {
    return m3LuaCheckRotation(L, 1, "self");
}

static double dotOf(m3LuaRotation a, m3LuaRotation b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static m3LuaRotation blend(m3LuaRotation a, double s, m3LuaRotation b, double t) {
    return (m3LuaRotation){s * a.x + t * b.x, s * a.y + t * b.y, s * a.z + t * b.z,
                           s * a.w + t * b.w};
}

static m3LuaRotation normalize(m3LuaRotation q) {
    double norm = sqrt(dotOf(q, q));
    return norm == 0.0 ? identity : (m3LuaRotation){q.x / norm, q.y / norm, q.z / norm, q.w / norm};
}

static m3LuaRotation turnAbout(m3LuaVector unitAxis, double angle) {
    m3LuaSinCos half = m3LuaSinCosOf(0.5 * angle);
    m3LuaVector u = m3LuaScale(unitAxis, half.sin);
    return (m3LuaRotation){u.x, u.y, u.z, half.cos};
}

// Each row is the quaternion times four times one of its components. The row of the largest
// component is the one that has not cancelled away.
static m3LuaRotation fromAxes(m3LuaVector x, m3LuaVector y, m3LuaVector z) {
    m3LuaRotation rows[4] = {
        {y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z},
        {1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
        {x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
        {z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x},
    };
    int best = 0;
    for (int i = 1; i < 4; ++i) {
        best = dotOf(rows[i], rows[i]) > dotOf(rows[best], rows[best]) ? i : best;
    }
    return normalize(rows[best]);
}

static m3LuaVector checkDirection(lua_State* L, int index, const char* name) {
    m3LuaVector unit = m3LuaNormalize(m3LuaCheckPos3(L, index, name));
    if (!(m3LuaDot(unit, unit) > 0.5)) {
        m3LuaMisuse(L, "%s must have a length that is finite and not zero", name);
    }
    return unit;
}

// The `__call` of mortar.quat, whose first argument is that table.
static int create(lua_State* L) {
    if (lua_gettop(L) <= 1) {
        return m3LuaPushRotation(L, identity);
    }
    if (lua_gettop(L) == 2 && lua_type(L, 2) != LUA_TNUMBER) {
        return m3LuaPushRotation(L, m3LuaCheckRotation(L, 2, "the argument"));
    }
    double x = m3LuaCheckAnyNumber(L, 2, "x");
    double y = m3LuaCheckAnyNumber(L, 3, "y");
    double z = m3LuaCheckAnyNumber(L, 4, "z");
    double w = m3LuaCheckAnyNumber(L, 5, "w");
    return m3LuaPushRotation(L, (m3LuaRotation){x, y, z, w});
}

static int axisAngle(lua_State* L) {
    m3LuaVector axis = checkDirection(L, 1, "axis");
    return m3LuaPushRotation(L, turnAbout(axis, m3LuaCheckDouble(L, 2, "angle")));
}

// Roll about z, then pitch about x, then yaw about y.
static int euler(lua_State* L) {
    m3LuaRotation pitch = turnAbout(xAxis, m3LuaCheckDouble(L, 1, "x"));
    m3LuaRotation yaw = turnAbout(yAxis, m3LuaCheckDouble(L, 2, "y"));
    m3LuaRotation roll = turnAbout(zAxis, m3LuaCheckDouble(L, 3, "z"));
    return m3LuaPushRotation(L, m3LuaCompose(yaw, m3LuaCompose(pitch, roll)));
}

static int lookAt(lua_State* L) {
    m3LuaVector back = m3LuaScale(checkDirection(L, 1, "direction"), -1.0);
    m3LuaVector up = lua_isnoneornil(L, 2) ? yAxis : checkDirection(L, 2, "up");
    m3LuaVector right = m3LuaCross(up, back);
    if (m3LuaDot(right, right) < 1e-16) {
        // Looking along `up` leaves the roll free: keep the right hand near +x.
        m3LuaVector hint = fabs(back.x) < 0.9 ? xAxis : zAxis;
        right = m3LuaCross(m3LuaCross(back, hint), back);
    }
    right = m3LuaNormalize(right);
    return m3LuaPushRotation(L, fromAxes(right, m3LuaCross(back, right), back));
}

static int lookUp(lua_State* L) {
    int component = m3LuaComponentOfKey(L, 4);
    if (component < 0) {
        return m3LuaIndexMethods(L);
    }
    m3LuaRotation q = self(L);
    const double components[] = {q.x, q.y, q.z, q.w};
    lua_pushnumber(L, components[component]);
    return 1;
}

static int multiply(lua_State* L) {
    m3LuaRotation q = m3LuaCheckRotation(L, 1, "the left operand");
    m3LuaRotation right;
    if (m3LuaToRotation(L, 2, &right)) {
        return m3LuaPushRotation(L, m3LuaCompose(q, right));
    }
    return m3LuaPushVector(L, m3LuaRotate(q, m3LuaCheckVector(L, 2, "the right operand")));
}

static int equals(lua_State* L) {
    m3LuaRotation a;
    m3LuaRotation b;
    lua_pushboolean(L, m3LuaToRotation(L, 1, &a) && m3LuaToRotation(L, 2, &b) && a.x == b.x &&
                           a.y == b.y && a.z == b.z && a.w == b.w);
    return 1;
}

static int componentCount(lua_State* L) {
    lua_pushinteger(L, 4);
    return 1;
}

static int toString(lua_State* L) {
    m3LuaRotation q = self(L);
    m3LuaPushFormatted(L, "quat(%.14g, %.14g, %.14g, %.14g)", q.x, q.y, q.z, q.w);
    return 1;
}

static int inverse(lua_State* L) {
    return m3LuaPushRotation(L, m3LuaConjugate(self(L)));
}

static int normalized(lua_State* L) {
    return m3LuaPushRotation(L, normalize(self(L)));
}

static int dot(lua_State* L) {
    lua_pushnumber(L, dotOf(self(L), m3LuaCheckRotation(L, 2, "the other rotation")));
    return 1;
}

// Takes the shorter way. The arc comes from the two chords, which unlike acos of the dot product
// keeps its precision when the rotations are close.
static int slerp(lua_State* L) {
    m3LuaRotation a = normalize(self(L));
    m3LuaRotation b = normalize(m3LuaCheckRotation(L, 2, "the other rotation"));
    double t = m3LuaCheckAnyNumber(L, 3, "t");
    double side = dotOf(a, b) < 0.0 ? -1.0 : 1.0;
    m3LuaRotation difference = blend(a, 1.0, b, -side);
    m3LuaRotation sum = blend(a, 1.0, b, side);
    double arc = 2.0 * m3LuaAtan2(sqrt(dotOf(difference, difference)), sqrt(dotOf(sum, sum)));
    if (arc < 1e-12) {
        return m3LuaPushRotation(L, a);
    }
    double weightA = m3LuaSinCosOf((1.0 - t) * arc).sin;
    double weightB = m3LuaSinCosOf(t * arc).sin;
    return m3LuaPushRotation(L, normalize(blend(a, weightA, b, side * weightB)));
}

static int toAxisAngle(lua_State* L) {
    m3LuaRotation q = self(L);
    m3LuaVector u = m3LuaScale((m3LuaVector){q.x, q.y, q.z}, q.w < 0.0 ? -1.0 : 1.0);
    double sine = m3LuaNorm(u);
    m3LuaPushVector(L, sine == 0.0 ? xAxis : m3LuaNormalize(u));
    lua_pushnumber(L, 2.0 * m3LuaAtan2(sine, fabs(q.w)));
    return 2;
}

static int toEuler(lua_State* L) {
    m3LuaRotation q = self(L);
    m3LuaVector x = m3LuaRotate(q, xAxis);
    m3LuaVector y = m3LuaRotate(q, yAxis);
    m3LuaVector z = m3LuaRotate(q, zAxis);
    double level = sqrt(z.x * z.x + z.z * z.z);
    bool upright = level > 1e-8; // else yaw and roll share an axis, and yaw takes it all
    lua_pushnumber(L, m3LuaAtan2(-z.y, level));
    lua_pushnumber(L, upright ? m3LuaAtan2(z.x, z.z) : m3LuaAtan2(-x.z, x.x));
    lua_pushnumber(L, upright ? m3LuaAtan2(x.y, y.y) : 0.0);
    return 3;
}

static int unpack(lua_State* L) {
    m3LuaRotation q = self(L);
    lua_pushnumber(L, q.x);
    lua_pushnumber(L, q.y);
    lua_pushnumber(L, q.z);
    lua_pushnumber(L, q.w);
    return 4;
}

void m3LuaOpenQuat(lua_State* L) {
    static const luaL_Reg metamethods[] = {
        {"__index", lookUp}, {"__newindex", m3LuaRefuseChange},
        {"__mul", multiply}, {"__len", componentCount},
        {"__eq", equals},    {"__tostring", toString},
        {NULL, NULL},
    };
    static const luaL_Reg methods[] = {
        {"inverse", inverse},  {"normalized", normalized},     {"dot", dot},       {"slerp", slerp},
        {"to_euler", toEuler}, {"to_axis_angle", toAxisAngle}, {"unpack", unpack}, {NULL, NULL},
    };
    static const luaL_Reg functions[] = {
        {"axis_angle", axisAngle}, {"euler", euler}, {"look_at", lookAt}, {NULL, NULL}};
    m3LuaDefineType(L, &quatType, metamethods);
    m3LuaAddMethods(L, &quatType, methods);

    lua_newtable(L);
    m3LuaAddFunctions(L, "mortar.quat.", functions);
    lua_newtable(L);
    lua_pushliteral(L, "mortar.quat");
    lua_pushcclosure(L, create, 1);
    lua_setfield(L, -2, "__call");
    lua_setmetatable(L, -2);
    lua_setfield(L, -2, "quat");
}
