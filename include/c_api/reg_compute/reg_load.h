#pragma once

#include "belay/c/reg_load.h"
