#include "farm/late.hpp"

#include "farm/relay.hpp"
#include "farm/run/environment.hpp"
#include "sched/late/terms.hpp"

#include <plenum/sched/late_workers.hpp>

namespace plenum::farm {

void offer_to_run_commands(std::size_t slot) {
  register_job<int>(sched::commands_job, [slot](const JobContext& context, int) {
    const auto keeper = std::make_shared<Keeper>();
    keeper->set_up(without_launcher(own_environment()), slot);
    return [keeper, relay = Relay(sched::port_of(context), *keeper)](std::size_t task) mutable { relay.run(task); };
  });
}

}  // namespace plenum::farm
