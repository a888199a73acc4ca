#pragma once

#include "belay/library/quantize.h"
