#include "sched/late/child.hpp"

#include "base/file.hpp"
#include "sched/late/channel.hpp"

#include <unistd.h>

#include <algorithm>
#include <string_view>

namespace plenum::sched {
namespace {

bool ties_to_a_job(std::string_view variable) {
  const auto starts_with_one = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return variable.starts_with(prefix); });
  };
  return starts_with_one({"OMPI_", "PMIX_", "PMI_", "PRTE_", "ORTE_", "HYDRA_", "SLURM_", "PLENUM_RUN_"}) &&
         !starts_with_one({"OMPI_ALLOW_", "OMPI_MCA_btl_tcp_", "OMPI_MCA_oob_tcp_", "OMPI_MCA_osc"});
}

}  // namespace

pid_t start_child(const std::string& program, const std::vector<std::string>& arguments,
                  const std::vector<std::string>& variables, int socket) {
  const base::File nothing = base::File::open("/dev/null");
  base::Launch launch{
      program, arguments, variables, {{STDIN_FILENO, nothing.descriptor()}}, false, base::Launch::Apart::group};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!ties_to_a_job(*variable)) launch.environment->emplace_back(*variable);
  }
  if (socket >= 0) launch.files[inherited_socket] = socket;
  return base::start_process(launch);
}

}  // namespace plenum::sched
