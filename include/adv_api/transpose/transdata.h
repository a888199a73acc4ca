#pragma once

#include "belay/library/shape.h"
