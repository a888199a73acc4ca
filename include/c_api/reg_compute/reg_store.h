#pragma once

#include "belay/c/reg_store.h"
