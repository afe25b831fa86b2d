// Solid things that are not shapes: joints, characters, wheels and soft bodies.
#pragma once

#include "render/stage.h"

typedef struct m3Props {
    M3_LIST(m3JointView) joints;
} m3Props;

void m3Props_Add(m3Props* props, m3Stage* stage, const m3World* world);
void m3Props_Free(m3Props* props);
