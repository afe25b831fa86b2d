#include "systems/systems.h"

void m3Systems_Reserve(m3Systems* systems, m3Memory* memory, m3Destruction* destruction,
                       const m3WorldDef* def) {
    *systems = (m3Systems){.dynamics = destruction->dynamics, .destruction = destruction};
    (void)memory, (void)def;
}

void m3Systems_BeginStep(m3Systems* systems, float dt, int32_t substeps) {
    m3Systems_Settle(systems);
    (void)dt, (void)substeps;
}

void m3Systems_EndStep(m3Systems* systems, float dt, int32_t substeps) {
    m3Systems_Settle(systems);
    (void)dt, (void)substeps;
}

void m3Systems_Settle(m3Systems* systems) {
    m3Disturbance* disturbance = &systems->destruction->disturbance;
    if (!disturbance->isPending) {
        return;
    }
    disturbance->isPending = false;
}
