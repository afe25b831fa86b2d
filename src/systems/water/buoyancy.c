// The forces of water on one body.
//
// Buoyancy is the weight of the displaced fluid, at its centroid. Drag acts on every wet point, in
// proportion to that point's speed through the fluid, which sums to a 6 by 6 matrix D. A body may
// be a thousand times lighter than the water, so drag is taken at the velocities u that the step
// will end with:
//
//     u = u0 + dt (a + W (load - D u))      W: inverse mass; a: every other acceleration
#include "systems/water/immersion.h"

// A force and a torque, or a velocity and a spin.
typedef struct Six {
    double v[6];
} Six;

typedef struct Floater {
    const m3Body* body;
    double dt;
    m3Double3 gravity, up;
    double mass; // with what it carries
    Six acceleration;

    Six load; // buoyancy, and the drag of the current on a body at rest
    Six drag[6];
} Floater;

static Six six(m3Double3 linear, m3Double3 angular) {
    return (Six){{linear.x, linear.y, linear.z, angular.x, angular.y, angular.z}};
}

static void addScaled(Six* sum, double scale, const Six* term) {
    for (int32_t i = 0; i < 6; ++i) {
        sum->v[i] += scale * term->v[i];
    }
}

static const m3Double3 worldAxes[3] = {{1.0, 0.0, 0.0}, {0.0, 1.0, 0.0}, {0.0, 0.0, 1.0}};

// Resists motion along the unit vector e. The point x moves along it at J u, with J = (e, cross(x,
// e)), so D gains the integral of J^T J.
static void addDrag(Floater* floater, const m3Spread* spread, m3Double3 e, double coefficient,
                    m3Double3 flow) {
    m3Double3 moment = m3CrossD(spread->first, e), levers[3];
    Six whole = six(m3ScaleD(spread->size, e), moment);
    addScaled(&floater->load, coefficient * m3DotD(e, flow), &whole);
    for (int32_t i = 0; i < 3; ++i) {
        levers[i] = m3CrossD(e, worldAxes[i]);
    }
    for (int32_t i = 0; i < 3; ++i) {
        Six turning = six(m3ScaleD(whole.v[3 + i], e),
                          (m3Double3){m3Spread_Product(spread, levers[i], levers[0]),
                                      m3Spread_Product(spread, levers[i], levers[1]),
                                      m3Spread_Product(spread, levers[i], levers[2])});
        addScaled(&floater->drag[i], coefficient * m3DotD(e, worldAxes[i]), &whole);
        addScaled(&floater->drag[3 + i], coefficient, &turning);
    }
}

// The wet part as the box along the body's axes that has the same spread.
typedef struct WetBox {
    m3Double3 center, axes[3];
    double edges[3];
} WetBox;

static WetBox wetBoxOf(const m3Body* body, const m3Spread* volume) {
    m3Mat3 axes = m3MatrixFromQuat(body->rotation);
    WetBox box = {.center = m3ScaleD(1.0 / volume->size, volume->first),
                  .axes = {m3Widen(axes.cx), m3Widen(axes.cy), m3Widen(axes.cz)}};
    for (int32_t i = 0; i < 3; ++i) {
        double mean = m3DotD(box.center, box.axes[i]);
        double variance = m3Spread_Product(volume, box.axes[i], box.axes[i]) / volume->size;
        box.edges[i] = m3MaxDouble(sqrt(12.0 * m3MaxDouble(variance - mean * mean, 0.0)), 1e-4);
    }
    return box;
}

// How fast the wet part will be going through the fluid: the s at which m s + dt (c s + q s^2) is
// the momentum that it would have had, and then the mean speed of its spin.
static double speedThrough(const Floater* floater, const m3Water* water, const WetBox* box,
                           double displaced) {
    const m3Body* body = floater->body;
    const double* a = floater->acceleration.v;
    m3Double3 spin = m3Widen(body->angularVelocity);
    m3Double3 free = m3AddD(m3SubD(m3Widen(body->linearVelocity), m3Widen(water->flow)),
                            m3CrossD(spin, box->center));
    free = m3MulAddD(free, floater->dt, (m3Double3){a[0], a[1], a[2]});
    free = m3MulAddD(free, -floater->dt * displaced / floater->mass, floater->gravity);

    m3Double3 direction = m3NormalizeD(free);
    double bluntness = 0.0, spinSquared = 0.0;
    for (int32_t i = 0; i < 3; ++i) {
        double along = m3DotD(direction, box->axes[i]);
        m3Double3 swing = m3CrossD(spin, box->axes[i]);
        bluntness += along * along / box->edges[i];
        spinSquared += m3DotD(swing, swing) * box->edges[i] * box->edges[i] / 12.0;
    }
    double share = floater->dt * displaced / floater->mass;
    double linear = 1.0 + share * water->drag, square = share * 0.5 * water->formDrag * bluntness;
    double speed = m3LengthD(free);
    speed = 2.0 * speed / (linear + sqrt(linear * linear + 4.0 * square * speed));
    return sqrt(speed * speed + spinSquared);
}

static void addWater(Floater* floater, const m3Water* water, const m3Immersion* immersion) {
    const m3Spread* volume = &immersion->volume;
    m3Double3 lift = m3ScaleD(-(double)water->density, floater->gravity);
    Six buoyancy = six(m3ScaleD(volume->size, lift), m3CrossD(volume->first, lift));
    addScaled(&floater->load, 1.0, &buoyancy);

    // Form drag is density * speed^2 / 2 on the area that faces each axis: volume over edge.
    WetBox box = wetBoxOf(floater->body, volume);
    double speed = speedThrough(floater, water, &box, water->density * volume->size);
    for (int32_t i = 0; i < 3; ++i) {
        double rate = water->drag + 0.5 * water->formDrag * speed / box.edges[i];
        addDrag(floater, volume, box.axes[i], water->density * rate, m3Widen(water->flow));
    }

    // Bobbing feeds waves as long as the body is wide. The waterplane is also a spring of density *
    // gravity for each m^2, and the second term is what keeps that spring stable at any mass.
    double gravity = m3LengthD(floater->gravity), width = sqrt(immersion->waterplane.size);
    double wave = 0.35 * water->waveDrag * sqrt(gravity * width) + 2.0 * gravity * floater->dt;
    addDrag(floater, &immersion->waterplane, floater->up, water->density * wave, (m3Double3){0});
}

// A steady push along gravity is taken for cargo, which is as slow to move as it is heavy.
static void startFloater(Floater* floater, m3Reactions* reactions, int32_t slot, float dt) {
    const m3Dynamics* dynamics = reactions->dynamics;
    const m3Body* body = dynamics->bodies + slot;
    m3Reaction reaction = m3Reactions_Watch(reactions, slot);
    m3Twist free = m3FreeAcceleration(dynamics, body);
    m3Double3 held = m3Widen(m3Add(reaction.hold.linear, reaction.pull.linear));
    m3Vec3 turned = m3Add(reaction.hold.angular, reaction.pull.angular);

    *floater = (Floater){.body = body, .dt = dt};
    floater->gravity = m3ScaleD(body->gravityScale, m3Widen(dynamics->settings.gravity));
    floater->up = m3Widen(m3FaceNormal(m3SurfaceFace(dynamics->settings.gravity)));
    double squared = m3MaxDouble(m3DotD(floater->gravity, floater->gravity), 1.0);
    double burden = 1.0 + m3MaxDouble(m3DotD(held, floater->gravity), 0.0) / squared;
    Six sum = six(m3AddD(held, m3Widen(free.linear)), m3Widen(m3Add(turned, free.angular)));
    floater->mass = burden * body->mass;
    addScaled(&floater->acceleration, 1.0 / burden, &sum);
}

// Gaussian elimination. It leaves the answer in `right`.
static void solve(Six rows[6], Six* right) {
    for (int32_t column = 0; column < 6; ++column) {
        int32_t pivot = column;
        for (int32_t i = column + 1; i < 6; ++i) {
            pivot = fabs(rows[i].v[column]) > fabs(rows[pivot].v[column]) ? i : pivot;
        }
        Six row = rows[pivot];
        double value = right->v[pivot];
        rows[pivot] = rows[column];
        right->v[pivot] = right->v[column];
        for (int32_t i = 0; i < 6; ++i) {
            double factor = -rows[i].v[column] / row.v[column];
            addScaled(&rows[i], factor, &row);
            right->v[i] += factor * value;
        }
        rows[column] = (Six){0};
        addScaled(&rows[column], 1.0 / row.v[column], &row);
        right->v[column] = value / row.v[column];
    }
}

// The load less the drag at the velocities that the step will end with.
static Six netLoad(const Floater* floater) {
    const m3Body* body = floater->body;
    m3Mat3 mass = m3Diagonal(m3InverseMassOf(body)), inertia = m3InverseInertiaOf(body);
    const m3Vec3 response[6] = {mass.cx, mass.cy, mass.cz, inertia.cx, inertia.cy, inertia.cz};
    Six rows[6] = {0}, end = six(m3Widen(body->linearVelocity), m3Widen(body->angularVelocity));
    addScaled(&end, floater->dt, &floater->acceleration);
    for (int32_t i = 0; i < 6; ++i) {
        rows[i].v[i] = 1.0;
        for (int32_t k = 0; k < 3; ++k) {
            double weight = floater->dt * body->mass / floater->mass * m3Component(response[i], k);
            addScaled(&rows[i], weight, &floater->drag[i / 3 * 3 + k]);
            end.v[i] += weight * floater->load.v[i / 3 * 3 + k];
        }
    }
    solve(rows, &end);
    Six net = floater->load;
    for (int32_t i = 0; i < 6; ++i) {
        addScaled(&net, -end.v[i], &floater->drag[i]);
    }
    return net;
}

static void pushBody(const m3Waters* waters, m3Reactions* reactions, int32_t slot, float dt) {
    m3Body* body = reactions->dynamics->bodies + slot;
    Floater floater;
    m3Immersion immersion;
    bool isWet = false;
    for (int32_t water = 0; m3NextImmersion(waters, reactions->dynamics, body, &water, &immersion);
         ++water) {
        if (!isWet) {
            startFloater(&floater, reactions, slot, dt);
            isWet = true;
        }
        addWater(&floater, waters->waters + water, &immersion);
    }
    if (!isWet) {
        return;
    }
    // Masses and drags at opposite limits can leave the equations singular, even in double.
    Six net = netLoad(&floater);
    if (fabs(net.v[0] + net.v[1] + net.v[2] + net.v[3] + net.v[4] + net.v[5]) < 1e100) {
        m3AddLoad(body, net.v, net.v + 3);
    }
}

void m3Waters_Push(const m3Waters* waters, m3Reactions* reactions, float dt) {
    const m3Dynamics* dynamics = reactions->dynamics;
    if (waters->slots.liveCount == 0) {
        return;
    }
    for (int32_t slot = 0; m3Bitset_Next(&dynamics->activeBodies, &slot); ++slot) {
        if (dynamics->bodies[slot].type == m3_dynamicBody) {
            pushBody(waters, reactions, slot, dt);
        }
    }
}
