// Trigonometry from + - * / and sqrt alone, which IEEE 754 fixes to the bit. The C library's
// differs between platforms, and a rotation that a script computes goes into the simulation.
#pragma once

typedef struct m3LuaSinCos {
    double sin, cos;
} m3LuaSinCos;

// Within 3e-16 for angles up to 1e6 radians.
m3LuaSinCos m3LuaSinCosOf(double angle);

// The angle of the point (x, y), from -pi to pi; 0 for the origin.
double m3LuaAtan2(double y, double x);
