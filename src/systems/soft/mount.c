// A tied particle borrows a share of its body's inertia for each substep, is solved like any other,
// and then hands the body what moved that share. So a light rope can hold a heavy load, and the
// elements need know nothing of bodies.
//
// Contacts can leave a body short of where it was expected. Made up in one substep, that miss would
// come back as many times the speed that caused it, and a bridge of planks would tear itself apart.
#include "systems/soft/anchor.h"
#include "systems/soft/solver.h"

// The share of a miss that one step makes up.
#define MADE_UP 0.5

void m3GatherMounts(const m3SoftStep* step, m3Mover* mover) {
    for (int32_t i = 0; i < mover->soft->particleCount; ++i) {
        if (mover->particles[i].anchor == M3_NONE) {
            continue;
        }
        m3Vec3 local;
        int32_t body = m3AnchoredBody(step->softs, mover->particles[i].anchor, &local);
        m3Proxy* proxy = m3ProxyOf(step, body);
        m3Vec3 miss = proxy ? step->softs->anchors[mover->particles[i].anchor].miss : M3_ZERO_VEC3;
        mover->mounts[mover->mountCount++] =
            (m3Mount){.point = i,
                      .body = body,
                      .proxy = proxy,
                      .local = m3Sub(local, step->dynamics->bodies[body].localCenter),
                      .miss = m3Widen(miss)};
        mover->points[i].passes = body;
        m3Pos3 tie = m3WorldPoint(m3ProxyPose(step, body), local);
        mover->points[i].x = m3Between(mover->origin, m3Offset(tie, miss));
        if (proxy) {
            proxy->mountCount += 1;
        }
    }
}

// No less than the inverse of the mass that the body has at `arm` in any direction.
static double greatestWeight(const m3Proxy* proxy, m3Double3 arm) {
    m3Vec3 w = proxy->inverseMass;
    double sum = m3ProxyWeight(proxy, arm, (m3Double3){1.0, 0.0, 0.0}) +
                 m3ProxyWeight(proxy, arm, (m3Double3){0.0, 1.0, 0.0}) +
                 m3ProxyWeight(proxy, arm, (m3Double3){0.0, 0.0, 1.0});
    return sum - ((double)w.x + w.y + w.z) + m3MaxComponent(w);
}

static m3Double3 moveOf(const m3SoftStep* step, const m3Mount* mount) {
    return m3MulAddD(m3ProxyMove(step, mount->proxy, mount->arm), -MADE_UP / step->substepCount,
                     mount->miss);
}

static void lead(const m3SoftStep* step, const m3Mover* mover, m3Mount* mount) {
    m3Point* point = mover->points + mount->point;
    const m3Proxy* proxy = mount->proxy;
    if (!proxy) {
        point->x = point->start;
        point->w = 0.0;
        return;
    }
    m3Double3 ownMove = m3SubD(point->x, point->start);
    m3Double3 center = m3Between(mover->origin, step->dynamics->bodies[mount->body].center);
    mount->arm = m3Widen(m3Rotate(proxy->rotation, mount->local));
    point->start = m3MulAddD(m3AddD(m3AddD(center, proxy->shift), mount->arm),
                             1.0 - MADE_UP * step->substep / step->substepCount, mount->miss);
    m3Double3 move = moveOf(step, mount);
    mount->ahead = m3AddD(point->start, move);

    double weight = proxy->mountCount * greatestWeight(proxy, mount->arm);
    mount->share = weight > 0.0 ? 1.0 / weight : 0.0;
    point->w = weight > 0.0 ? 1.0 / (mount->share + point->inertia) : 0.0;
    point->x = m3MulAddD(mount->ahead, point->w * point->inertia, m3SubD(ownMove, move));
}

void m3LeadMounts(const m3SoftStep* step, const m3Mover* mover) {
    for (int32_t i = 0; i < mover->mountCount; ++i) {
        lead(step, mover, mover->mounts + i);
    }
}

void m3PullMounts(const m3SoftStep* step, const m3Mover* mover) {
    const m3Mount* end = mover->mounts + mover->mountCount;
    for (const m3Mount* mount = mover->mounts; mount < end; ++mount) {
        if (mount->proxy) {
            m3Double3 moved = m3SubD(mover->points[mount->point].x, mount->ahead);
            m3ShoveProxy(step, mount->proxy, mount->arm, m3ScaleD(mount->share, moved));
        }
    }
    for (const m3Mount* mount = mover->mounts; mount < end; ++mount) {
        if (mount->proxy) {
            m3Point* point = mover->points + mount->point;
            point->x = m3AddD(point->start, moveOf(step, mount));
        }
    }
}
