// From here on, a DT_ or FORMAT_ macro is a number only to #if, which reads an unknown word as 0. Elsewhere `belay cc`
// puts the name back, so that ge::DT_FLOAT and other enumerators of these names compile.
#pragma once

#undef BELAY_TYPE_ID
#define BELAY_TYPE_ID(number, name) (number + __belay_name_##name)
