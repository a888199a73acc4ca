#pragma once

#include "belay/c/reg_compute.h"
