// Exponentials and logarithms from + - * / alone, so that every platform gives the same bits.
// They work to about 80 bits before rounding, so an exact result, such as 10 ^ 3, comes out exact.
// Infinities, zeros and NaNs are as in C.
#pragma once

double m3LuaExp(double x);
double m3LuaLog(double x);
double m3LuaLogInBase(double x, double base);
double m3LuaPow(double x, double y);
