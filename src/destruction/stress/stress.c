// The schedule: what is looked at in a step, and when an overload is believed.
//
// A body that lands presses far harder for a moment than it does at rest, and blows are the
// business of impact damage. So an overload first raises a warning, and breaks only if it lasts.
#include "destruction/stress/cracks.h"
#include "destruction/stress/survey.h"

enum {
    // A step's effort, in the units of the analysis. A busy step has time for more, and a large
    // structure needs more to be answered within a second or two.
    STEP_EFFORT = 1000000,
    CONTACT_EFFORT = 500,
    MOST_CONTACTS = 5000, // that count
    NODE_EFFORT = 200,

    CHECK_COST = 300, // for a volume, and for each of its contacts
    PUBLISH_COST = 150,

    READINGS_PER_NODE = 4
};

#define WARNING_RATIO 0.8f

void m3Stress_Reserve(m3Stress* stress, m3Memory* memory, int32_t shapes, int32_t capacity) {
    m3Structure* structure = &stress->structure;
    *stress = (m3Stress){.structure = {.capacity = capacity, .body = M3_NONE},
                         .readings = {.capacity = READINGS_PER_NODE * capacity}};
    M3_RESERVE_STATE(memory, stress->volumes, shapes, &stress->volumeEnd);
    M3_RESERVE_STATE(memory, stress->readings.items, stress->readings.capacity,
                     &stress->readings.end);
    m3Bitset_Reserve(&stress->marked, memory, shapes);
    m3Bitset_Reserve(&stress->due, memory, shapes);
    M3_RESERVE_STATE(memory, structure->members, m3MinInt(shapes, capacity),
                     &structure->memberCount);
    M3_RESERVE_STATE(memory, structure->nodes, capacity, &structure->nodeCount);
    M3_RESERVE_STATE(memory, structure->bonds, M3_BONDS_PER_NODE * capacity, &structure->bondCount);
    M3_RESERVE_STATE(memory, stress->events, M3_STRESS_EVENT_CAPACITY, &stress->eventCount);
    stress->analysis = m3ReserveAnalysis(memory, capacity);
}

// Ends the look under way. Its members are looked at again if `isUnfinished`.
static void endLook(m3Destruction* destruction, bool isUnfinished) {
    m3Stress* stress = &destruction->stress;
    m3Structure* structure = &stress->structure;
    for (int32_t i = 0; isUnfinished && i < structure->memberCount; ++i) {
        int32_t shape = m3ShapeOfMember(destruction, structure->members + i);
        if (shape != M3_NONE) {
            m3MarkStale(stress, shape);
        }
    }
    structure->memberCount = structure->nodeCount = structure->bondCount = 0;
    structure->describedCount = structure->bondedCount = 0;
    stress->phase = m3_stressIdle;
    stress->effort = stress->age = 0;
    stress->digest = 0;
}

static void giveUp(m3Destruction* destruction) {
    destruction->counters->structuresSkipped += 1;
    endLook(destruction, false);
}

// Whether every member is still there, and still where the structure's frame puts it.
static bool isIntact(const m3Destruction* destruction) {
    const m3Structure* structure = &destruction->stress.structure;
    for (int32_t i = 0; i < structure->memberCount; ++i) {
        int32_t shape = m3ShapeOfMember(destruction, structure->members + i);
        if (shape == M3_NONE || destruction->dynamics->shapes[shape].type != m3_volumeShape ||
            m3SearchOf(destruction, destruction->dynamics->shapes[shape].body) != structure->body) {
            return false;
        }
    }
    return true;
}

// The contacts of a body that is awake are never quite still, so it needs more of a change.
static bool haveLoadsChanged(m3Destruction* destruction, int32_t shape, bool isRestless) {
    m3LoadSummary then = destruction->stress.volumes[shape].loads;
    m3LoadSummary now = m3SummariseLoads(destruction, shape);
    float share = isRestless ? 0.1f : 0.005f, cells = isRestless ? 3.0f : 0.02f;
    return m3Abs(now.total - then.total) > share * then.total ||
           m3MaxComponent(m3AbsEach(m3Sub(now.center, then.center))) > cells;
}

// Starts a look at a volume that is due, if it needs one.
static int64_t check(m3Destruction* destruction, int32_t shape) {
    m3Stress* stress = &destruction->stress;
    const m3Shape* record = destruction->dynamics->shapes + shape;
    const m3Body* body = destruction->dynamics->bodies + record->body;
    m3StressedVolume* volume = stress->volumes + shape;
    int64_t cost = CHECK_COST * (int64_t)(1 + record->contactCount);
    bool isRestless = body->type == m3_dynamicBody && !body->isAsleep;
    m3Bitset_Remove(&stress->due, shape);
    if (destruction->shapes[shape].matter.cells.cellCount == 0) {
        m3DropReadings(stress, shape);
    } else if (!body->isEnabled || !m3CanComeLoose(destruction, shape)) {
        return cost;
    } else if (volume->isStale || haveLoadsChanged(destruction, shape, isRestless)) {
        stress->phase = m3_stressSurveying;
        cost += m3BeginSurvey(destruction, shape);
    } else if (isRestless && volume->loads.total > 0.0f) {
        m3Bitset_Add(&stress->marked, shape); // for a closer check once it sleeps
    }
    return cost;
}

// Nothing strains a lone volume in free fall, so readings of zero need no analysis to stay so.
static bool staysUnstrained(const m3Destruction* destruction) {
    const m3Dynamics* dynamics = destruction->dynamics;
    const m3Structure* structure = &destruction->stress.structure;
    if (!structure->isFree || structure->memberCount != 1 || structure->members->load > 0.0f) {
        return false;
    }
    int32_t shape = m3StressedShapeOf(destruction, structure->members);
    return shape != M3_NONE && destruction->stress.volumes[shape].peak == 0 &&
           dynamics->bodies[dynamics->shapes[shape].body].shapeCount == 1;
}

static int64_t survey(m3Destruction* destruction) {
    m3Stress* stress = &destruction->stress;
    if (stress->structure.isTooLarge) {
        giveUp(destruction);
    } else if (staysUnstrained(destruction)) {
        endLook(destruction, false);
    } else if (m3IsSurveyed(&stress->structure)) {
        stress->digest = m3DigestOf(&stress->structure);
        stress->phase = m3_stressAnalysing;
    } else {
        return m3ContinueSurvey(destruction);
    }
    return 0;
}

static bool isOverloadBelieved(const m3Destruction* destruction) {
    const m3Stress* stress = &destruction->stress;
    for (int32_t i = 0; i < stress->structure.memberCount; ++i) {
        int32_t shape = m3StressedShapeOf(destruction, stress->structure.members + i);
        if (shape != M3_NONE && m3UnpackRatio(stress->volumes[shape].peak) >= 1.0f) {
            return true;
        }
    }
    return m3FeelsBlows(destruction);
}

// Returns the greatest ratio.
static float publish(m3Destruction* destruction) {
    m3Stress* stress = &destruction->stress;
    bool allFit = true;
    for (int32_t i = 0; i < stress->structure.memberCount; ++i) {
        if (m3StressedShapeOf(destruction, stress->structure.members + i) != M3_NONE) {
            allFit &= m3PublishReadings(stress, stress->structure.members + i);
        }
    }
    destruction->counters->structuresSkipped += !allFit;
    float peak = 0.0f;
    for (int32_t node = 0; node < stress->structure.nodeCount; ++node) {
        peak = m3Max(peak, stress->analysis->nodes[node].verdict.peak);
    }
    return peak;
}

static int64_t conclude(m3Destruction* destruction) {
    m3Stress* stress = &destruction->stress;
    int64_t cost = (int64_t)PUBLISH_COST * stress->structure.nodeCount;
    bool isBelieved = isOverloadBelieved(destruction);
    bool isOverloaded = publish(destruction) > 1.0f;
    m3ReportStress(destruction, m3_stressWarning, WARNING_RATIO);
    if (isOverloaded && isBelieved) {
        cost += m3Crack(destruction);
    } else if (isOverloaded && stress->age >= M3_STRESS_ROUND_STEPS) {
        stress->phase = m3_stressFailing;
        return cost;
    }
    endLook(destruction, isOverloaded && !isBelieved);
    return cost;
}

// Returns the effort that it used, which is all of it unless the analysis ends.
static int64_t analyse(m3Destruction* destruction, int64_t effort) {
    m3Stress* stress = &destruction->stress;
    int64_t before = stress->effort;
    stress->effort += effort;
    if (!m3Analyse(stress->analysis, &stress->structure, stress->digest, stress->effort)) {
        return effort;
    }
    int64_t used = stress->analysis->spent > before ? stress->analysis->spent - before : 0;
    if (stress->analysis->stage == m3_unanswered) {
        giveUp(destruction);
        return used;
    }
    return used + conclude(destruction);
}

// A long analysis is not run twice to see an overload last: it is enough that the loads have.
static int64_t fail(m3Destruction* destruction) {
    m3Stress* stress = &destruction->stress;
    float then = 0.0f, now = 0.0f;
    for (int32_t i = 0; i < stress->structure.memberCount; ++i) {
        const m3Member* member = stress->structure.members + i;
        then += member->load;
        now += m3SummariseLoads(destruction, member->shape.index1 - 1).total;
    }
    m3Analyse(stress->analysis, &stress->structure, stress->digest, INT64_MAX);
    bool hasLasted = now >= 0.9f * then && stress->analysis->stage == m3_answered;
    int64_t cost = hasLasted ? m3Crack(destruction) : 0;
    endLook(destruction, !hasLasted);
    return cost;
}

static void startRound(m3Stress* stress) {
    int32_t shape = 0;
    if (stress->pause > 0 || stress->phase != m3_stressIdle ||
        m3Bitset_Next(&stress->due, &shape)) {
        return;
    }
    for (shape = 0; m3Bitset_Next(&stress->marked, &shape); ++shape) {
        m3Bitset_Add(&stress->due, shape);
        m3Bitset_Remove(&stress->marked, shape);
        stress->pause = M3_STRESS_ROUND_STEPS;
    }
}

// Returns the effort that is left, which is below zero if the last piece of work took more.
static int64_t work(m3Destruction* destruction, int64_t effort) {
    m3Stress* stress = &destruction->stress;
    if (stress->phase == m3_stressFailing) {
        effort -= fail(destruction);
    }
    for (int32_t shape = 0; effort > 0 && stress->phase != m3_stressFailing;) {
        if (stress->phase == m3_stressSurveying) {
            effort -= survey(destruction);
        } else if (stress->phase == m3_stressAnalysing) {
            effort -= analyse(destruction, effort);
        } else if (m3Bitset_Next(&stress->due, &shape)) {
            effort -= check(destruction, shape);
        } else {
            break;
        }
    }
    return effort;
}

void m3Stress_AfterStep(m3Destruction* destruction) {
    m3Stress* stress = &destruction->stress;
    stress->eventCount = 0;
    if (stress->count == 0 && stress->phase == m3_stressIdle) {
        return;
    }
    m3NoticeLoads(destruction);
    if (!isIntact(destruction)) {
        endLook(destruction, true);
    }
    stress->pause -= stress->pause > 0;
    stress->age += stress->phase != m3_stressIdle && stress->age < M3_STRESS_ROUND_STEPS;
    startRound(stress);

    const int32_t most = M3_MAX_STRESS_EFFORT;
    int32_t contacts = destruction->dynamics->scratch.activeContactCount;
    int32_t effort = STEP_EFFORT + CONTACT_EFFORT * m3MinInt(contacts, MOST_CONTACTS);
    effort = m3MaxInt(effort, NODE_EFFORT * stress->structure.nodeCount);
    int64_t left = work(destruction, m3MinInt(effort, most) - stress->debt);
    stress->debt = left >= 0 ? 0 : left > -most ? (int32_t)-left : most;
}

static bool analyseAtOnce(m3Stress* stress) {
    m3Analyse(stress->analysis, &stress->structure, m3DigestOf(&stress->structure), INT64_MAX);
    return stress->analysis->stage == m3_answered;
}

// A reading is in inverse proportion to its allowance, which nothing else depends on.
static bool fitAllowances(m3Stress* stress, float ceiling) {
    m3Structure* structure = &stress->structure;
    for (int32_t node = 0; node < structure->nodeCount; ++node) {
        structure->nodes[node].allowance = 1.0f;
    }
    if (structure->isTooLarge || !analyseAtOnce(stress)) {
        return false;
    }
    for (int32_t node = 0; node < structure->nodeCount; ++node) {
        float needed = stress->analysis->nodes[node].verdict.peak / ceiling;
        structure->nodes[node].allowance = m3Clamp(needed, 1.0f, FLT_MAX);
    }
    return analyseAtOnce(stress);
}

bool m3Calibrate(m3Destruction* destruction, int32_t shape, float ceiling) {
    m3Stress* stress = &destruction->stress;
    endLook(destruction, true);
    m3BeginSurvey(destruction, shape);
    while (!m3IsSurveyed(&stress->structure)) {
        m3ContinueSurvey(destruction);
    }
    bool isFitted = fitAllowances(stress, ceiling);
    if (isFitted) {
        publish(destruction);
    }
    endLook(destruction, !isFitted);
    return isFitted;
}
