// The tensor API, in AscendC::Te.
#pragma once

#include "belay/tensor/copy.h"
#include "belay/tensor/frame.h"
#include "belay/tensor/mmad.h"
#include "belay/tensor/neighbours.h"
#include "belay/tensor/transform.h"
#include "c_api/asc_simd.h"
