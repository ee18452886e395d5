// Stands in for the header that generated HIP includes.
#include "../shim.h"
