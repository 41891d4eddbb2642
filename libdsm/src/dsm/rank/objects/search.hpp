#pragma once

#include "dsm/rank/session/session.hpp"

namespace plenum::dsm {

/// Find an object by its path. They wait a lease for it to exist, and then throw UsageError.
std::shared_ptr<detail::ArrayCore> open_array(const std::shared_ptr<Session>&, std::string_view path,
                                              const detail::Type&, std::size_t dimensions);
std::shared_ptr<detail::VariableCore> open_variable(const std::shared_ptr<Session>&, std::string_view path,
                                                    const detail::Type&);

}  // namespace plenum::dsm
