#pragma once

#include "armci/groups.hpp"

namespace plenum::armci {

// Both are collective. `type` is one of ARMCI_INT to ARMCI_DOUBLE, and message.h has the words for `op`.

void reduce(const Party&, void* values, int count, const char* op, int type);
void select(const Party&, void* record, int bytes, const char* op, int type, bool contributes);

}  // namespace plenum::armci
