#pragma once

#include "belay/library/sort.h"
