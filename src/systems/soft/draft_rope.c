#include "systems/soft/draft.h"
#include "systems/soft/solver.h"

// The way that slack hangs from a chord: down, or for an upright chord, to one side.
static m3Double3 sagOf(m3Double3 along, m3Vec3 gravity) {
    m3Double3 down = m3NormalizeD(m3Widen(gravity));
    down = m3MulAddD(down, -m3DotD(down, along), along);
    return m3LengthD(down) > 0.01 ? m3NormalizeD(down) : m3Widen(m3Perpendicular(m3Narrow(along)));
}

// Slack is laid as a V, so that every link starts at its length. An odd link out lies level.
static void lay(const m3SoftDraft* draft, const m3RopeDef* rope, double link) {
    m3Double3 chord = m3Between(rope->from, rope->to);
    double distance = m3LengthD(chord);
    m3Double3 along = distance > 1e-9 ? m3NormalizeD(chord) : (m3Double3){1.0, 0.0, 0.0};
    m3Double3 sag = sagOf(along, draft->softs->destruction->dynamics->settings.gravity);
    int32_t count = rope->segments, half = count / 2;
    double level = count % 2 * m3MaxDouble(link, distance / count);
    double run = (distance - level) / m3MaxInt(2 * half, 1);
    double drop = sqrt(m3MaxDouble(link * link - run * run, 0.0));
    for (int32_t i = 0; i <= count; ++i) {
        bool isNear = i <= half;
        int32_t steps = isNear ? i : count - i;
        m3Pos3 end = isNear ? rope->from : rope->to;
        m3Double3 x = m3MulAddD(m3ScaleD(steps * drop, sag), (isNear ? run : -run) * steps, along);
        draft->particles[i].position = (m3Pos3){end.x + x.x, end.y + x.y, end.z + x.z};
    }
}

m3SoftDraft m3DraftRope(m3SoftBodies* softs, const m3RopeDef* rope, float radius) {
    int32_t count = rope->segments;
    m3SoftDraft draft = m3BeginSoftDraft(softs, count + 1);
    if (draft.lacks) {
        return draft;
    }
    double length = rope->length > 0.0f ? rope->length : m3LengthD(m3Between(rope->from, rope->to));
    double link = length / count;
    lay(&draft, rope, link);
    for (int32_t i = 0; i <= count; ++i) {
        double share = i == 0 || i == count ? 0.5 : 1.0;
        draft.particles[i].mass = (float)(share * link * M3_PI * radius * radius);
    }
    for (int32_t i = 0; i < count; ++i) {
        m3Element* element = m3DraftLink(&draft, i, i + 1, rope->stiffness / link);
        if (element) {
            element->rest = (float)link;
        }
    }
    // A curvature k puts a particle k l^2 / 2 from its neighbours' middle, and costs E I k^2 l / 2.
    double bending = 4.0 * rope->bendStiffness / (link * link * link);
    for (int32_t i = 1; i < count; ++i) {
        m3Element* element = m3DraftBend(&draft, (int32_t[4]){i - 1, i + 1, i, i}, bending);
        if (element) {
            element->rest = 0.0f;
        }
    }
    return draft;
}
