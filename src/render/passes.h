// The passes on the graphics card, from batches to a picture.
#pragma once

#include "render/batches.h"
#include "render/lettering.h"
#include "render/programs.h"
#include "render/targets.h"

typedef struct m3Pipeline {
    m3Programs programs;
    m3Target targets[m3_targetCount];
    GLuint frameBuffer, blueNoise;
    m3Batches batches, ghostBatches;
    m3Lettering lettering;
    const m3Shot* shot; // the one being drawn
    double lapStart, milliseconds[m3_passCount];
} m3Pipeline;

void m3Pipeline_Start(m3Pipeline* pipeline);
void m3Pipeline_Free(m3Pipeline* pipeline);

// Sets the state that the passes assume, since a host may have changed it.
void m3Pipeline_Begin(m3Pipeline* pipeline, const m3Shot* shot);

// Books the time since the last lap to a pass, if the shot is timed.
void m3Pipeline_Lap(m3Pipeline* pipeline, m3Pass pass);

// Draws one sample, and blends it into the history.
void m3Pipeline_Sample(m3Pipeline* pipeline, const m3FrameBlock* frame, bool hasMoved);

// Makes the picture from the history, and leaves the window's framebuffer bound.
void m3Pipeline_Finish(m3Pipeline* pipeline);
