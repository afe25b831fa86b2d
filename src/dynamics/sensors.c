#include "dynamics/sensors.h"

#include <stdatomic.h>

#include "dynamics/dynamics.h"

typedef struct Survey {
    const m3Dynamics* dynamics;
    _Atomic int32_t changeCount; // in scratch.keyed
} Survey;

static bool overlaps(const m3Dynamics* dynamics, m3Contact* contact) {
    const m3Shape *a = &dynamics->shapes[contact->shapes[0]],
                  *b = &dynamics->shapes[contact->shapes[1]];
    m3Pose frameA, frameB = m3ShapePose(dynamics, b);
    m3Collider colliderA =
        m3ColliderNear(a, m3PoseOf(&dynamics->bodies[a->body]), frameB.position, &frameA);
    m3Patch patches[M3_MAX_PATCHES];
    return m3Collide(&colliderA, &b->collider, m3RelativePose(frameA, frameB), 0.0f, &contact->hint,
                     patches) > 0;
}

static void surveyRange(int32_t begin, int32_t end, void* context) {
    Survey* survey = context;
    const m3Dynamics* dynamics = survey->dynamics;
    for (int32_t i = begin; i < end; ++i) {
        int32_t slot = dynamics->scratch.contactList[i];
        m3Contact* contact = &dynamics->contacts[slot];
        bool moves = m3Bitset_Has(&dynamics->activeBodies, contact->bodyA) ||
                     m3Bitset_Has(&dynamics->activeBodies, contact->bodyB);
        if (!moves && contact->slack > 0.0f) {
            continue;
        }
        // The answer holds for as long as neither moves, and nothing expires it.
        contact->slack = moves ? 0.0f : FLT_MIN;
        if (overlaps(dynamics, contact) != contact->isTouching) {
            dynamics->scratch.keyed[survey->changeCount++] = (m3Keyed){m3ContactKey(contact), slot};
        }
    }
}

void m3UpdateSensors(m3Dynamics* dynamics, m3Crew* crew) {
    m3Scratch* scratch = &dynamics->scratch;
    Survey survey = {dynamics, 0};
    m3Crew_For(crew, m3Bitset_List(&dynamics->sensorContacts, scratch->contactList), 32,
               surveyRange, &survey);

    const int32_t count = survey.changeCount;
    m3SortKeyed(scratch->keyed, count);
    dynamics->events.firstSensorTouch = dynamics->events.touchCount;
    for (int32_t i = 0; i < count; ++i) {
        m3Contact* contact = &dynamics->contacts[scratch->keyed[i].value];
        m3SetTouching(dynamics, contact, !contact->isTouching);
    }
    m3PublishEnds(dynamics, true);
}
