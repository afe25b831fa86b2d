// Solid things that are not shapes: joints, wheels and soft bodies.
#pragma once

#include "render/stage.h"

typedef struct m3Props {
    M3_LIST(m3JointView) joints;
    M3_LIST(m3VehicleId) vehicles;
    M3_LIST(m3WheelState) wheels;
    M3_LIST(m3SoftBodyId) softBodies;
    M3_LIST(m3Pos3) particles;
    M3_LIST(m3SoftLink) links;
    M3_LIST(m3MeshTriangle) triangles;
    M3_LIST(m3Corner) skin; // by particle
} m3Props;

void m3Props_Add(m3Props* props, m3Stage* stage, const m3World* world);
void m3Props_Free(m3Props* props);
