#pragma once

#include "belay/library/sequence.h"
