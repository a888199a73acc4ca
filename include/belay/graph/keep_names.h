// From here on, a DT_ or FORMAT_ macro is a number only to #if. Elsewhere it is its own name, so that ge::DT_FLOAT and
// other enumerators of these names compile. The plugin makes the switch.
#pragma once

#undef BELAY_TYPE_ID
#define BELAY_TYPE_ID(number, name) name
#ifdef __BELAY_FRONT_END__
#pragma belay numbers_in_conditions
#endif
