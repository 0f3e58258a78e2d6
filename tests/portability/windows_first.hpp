#pragma once

#include <windows.h>

// MinGW's standard library keeps these two out, but Microsoft's does not. It is not written to
// survive them, so the run script includes the standard headers before this one.
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define small char
