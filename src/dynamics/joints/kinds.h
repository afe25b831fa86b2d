// The twelve types of joint, as choices among a few parts on seven axes.
//
// Three axes are angles: the turn of B's frame against A's, as a twist about one of the frames'
// axes and a swing about the other two. Three are the offset of B's anchor from A's. The seventh is
// the type's own: a cone's angle, a distance, a gear's slip or a pulley's length.
//
// An axis is locked, or else may have a limit, a motor, and a spring or a servo.
#pragma once

#include <mortar/mortar.h>

typedef struct m3Joint m3Joint;

// The first six are those of m3JointAxis.
enum {
    m3_ownAxis = m3_linearZAxis + 1,
    M3_AXIS_COUNT,

    M3_ANGULAR_AXES = 7 << m3_angularXAxis,
    M3_LINEAR_AXES = 7 << m3_linearXAxis,
    M3_OWN_AXIS = 1 << m3_ownAxis,
};

// Each set of axes is bits.
typedef struct m3JointKind {
    const char* name;
    uint8_t locked;
    uint8_t limit, motor, spring; // where the part acts; zero if the type has none
    bool hasAnchors;              // that bear its load, and so follow cells
    bool keepsLeverRatio;
} m3JointKind;

const m3JointKind* m3KindOf(const m3Joint* joint);

// All that decides which steps the solver takes for a joint. Joints of one layout share lanes.
typedef struct m3JointLayout {
    uint8_t type;
    uint8_t locked, limited, motored, sprung, served; // axes, as bits
    uint8_t twistAxis;
    bool isBreakable;
} m3JointLayout;

static inline uint32_t m3AxesInUse(m3JointLayout layout) {
    return (uint32_t)(layout.locked | layout.limited | layout.motored | layout.sprung |
                      layout.served);
}

m3JointLayout m3LayoutOf(const m3Joint* joint);

// What is wrong with a joint's settings beyond each one's own range, or nulls. The fault's words
// follow the name of the def's field.
typedef struct m3JointFault {
    const char *field, *words;
} m3JointFault;

m3JointFault m3CheckJoint(const m3Joint* joint);
