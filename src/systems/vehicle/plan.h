// A vehicle seen from above: where its wheels are, and what follows from that.
#pragma once

#include "systems/vehicle/vehicles.h"

// Wheels that have come off keep their places, so that the others' springs and angles stay the
// same.
typedef struct m3Plan {
    float right[M3_MAX_VEHICLE_WHEELS], ahead[M3_MAX_VEHICLE_WHEELS]; // of the wheels' mean
    float share[M3_MAX_VEHICLE_WHEELS]; // of the weight, with which the chassis stands level
    float pivot;                        // how far ahead the line is that it turns about
    float wheelbase;                    // from there to the farthest wheel that steers
    float halfTrack;                    // the mean distance of a wheel from the centre line
    float driveRadius;                  // the mean of the driven wheels'
} m3Plan;

m3Plan m3PlanOf(const m3Vehicle* vehicle, m3Vec3 centerOfMass);

// The vehicle of a def, with what that leaves open worked out, and its wheels in the air.
void m3DesignVehicle(m3Vehicle* vehicle, const m3VehicleDef* def);
