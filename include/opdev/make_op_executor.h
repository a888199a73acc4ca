#include "belay/opdev/opdev.h"

// Layers count on getting this.
using namespace std;
