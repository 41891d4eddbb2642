#pragma once

#include <plenum/dsm.hpp>

#include "algebra/cases.hpp"

namespace plenum::bench {

/// Three shared arrays, in the default layout.
class SharedTrio : public Trio {
 public:
  SharedTrio(const Group& world, const Case& which) : world_(world) {
    for (const char* name : {"a", "b", "c"})
      arrays_.push_back(world.array<double, 2>(name, {which.rows, which.columns}));
  }

  void for_each_own(int matrix, const Visit& visit) override {
    const Box<2> own = arrays_[matrix].local_box();
    const auto view = arrays_[matrix].update(own);
    visit_rows(view.data(), own[0].begin, own[0].end, own[1].size(), visit);
  }

 protected:
  Group world_;
  std::vector<Array<double, 2>> arrays_;
};

/// What a program would do without the algebra, and the name of that.
std::pair<std::string, std::unique_ptr<Trio>> by_hand(const Group&, const Case&);

void time_heat_with_wrap(const Request&, const Group&);
void time_loading_a_step(const Request&, const Group&);

inline Harness harness_for(const Request& request, const std::string& who, const Group& world) {
  return {request, who, world.comm(), [world] { world.barrier(); }};
}

}  // namespace plenum::bench
