#pragma once

#include <string>
#include <vector>

#include "trace/model/settings.hpp"
#include "trace/model/summary.hpp"
#include "trace/model/wire.hpp"

namespace plenum::trace {

/// Which totals are asked for. However a trace is reached, each manager's part is narrowed by narrow(), the parts are
/// merged, and the whole is narrowed again.
struct Query {
  std::vector<std::string> objects{};  // patterns, as path_matches() takes them
  RankSet ranks{};
};

void fields(auto& io, MaybeConst<Query> auto& query) { io(query.objects, query.ranks); }

/// Removes what the query does not ask for. An object whose path is not known yet stays, since another part may know
/// it.
void narrow(Summary& summary, const Query& query);

}  // namespace plenum::trace
