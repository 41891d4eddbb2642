#include "dsm/resuming/inquest.hpp"

#include "dsm/common/notices.hpp"
#include "dsm/resuming/surroundings.hpp"

#include <fmt/format.h>

#include <random>

namespace plenum::dsm {
namespace {

template <class T>
std::string text_of(const T& value) {
  const Blob bytes = compacted(value);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <class T>
T value_in(const std::string& text) {
  return expanded<T>(std::as_bytes(std::span(text)));
}

/// What the first process finds out for all.
struct Premises {
  store::Identity identity;
  std::uint32_t id = 0;
  std::uint64_t finished = 0, seconds_left = 0;
  bool is_restart = false;
  auto fields() { return std::tie(identity, id, finished, seconds_left, is_restart); }
};

/// Gives every process what each domain's server makes.
template <class F>
auto from_each_server(const Communicator& comm, const Placement& placement, F make) {
  std::string own;
  together(comm, [&] {
    try {
      if (placement.roles[comm.rank()].serves) own = text_of(make());
    } catch (const Corrupt& fault) {
      throw ResourceError(
          fmt::format("cannot read the job's state: {}; to start afresh, add resume=never", fault.what()));
    }
  });
  const std::vector<std::string> texts = comm.gather_texts(own);
  std::vector<decltype(make())> values;
  values.reserve(placement.servers.size());
  for (const int server : placement.servers) values.push_back(value_in<decltype(make())>(texts[server]));
  return values;
}

}  // namespace

Findings hold_inquest(const Communicator& comm, const Placement& placement, const Settings& settings, int finished) {
  const Role& role = placement.roles[comm.rank()];
  Premises premises;
  if (comm.rank() == 0) {
    premises = {own_identity(), std::random_device()(), static_cast<std::uint64_t>(finished),
                static_cast<std::uint64_t>(time_left_in_slurm().value_or(std::chrono::seconds(0)).count()),
                std::getenv(notice::restart_variable) != nullptr};
  }
  premises = value_in<Premises>(comm.broadcast(text_of(premises)));
  const Resume resume = premises.is_restart && settings.resume == Resume::never ? Resume::automatic : settings.resume;
  const Clock::time_point start = Clock::now();
  std::filesystem::path path = settings.checkpoint;
  if (premises.finished > 0) path /= fmt::format("runtime{}", premises.finished + 1);

  Findings findings;
  keeper::Outset& outset = findings.outset;
  outset.directory = path;
  outset.disk = store::open_directory(std::filesystem::absolute(path));
  together(comm, [&] {
    if (role.serves)
      findings.tenancy = std::make_unique<Tenancy>(std::filesystem::absolute(path), premises.id, role.domain);
  });
  const std::vector<store::Survey> surveys = from_each_server(comm, placement, [&] {
    // A file server keeps a lost node's locks for minutes.
    if (!premises.is_restart) findings.tenancy->check_sole();
    return store::survey(*outset.disk, role.domain, findings.tenancy->sharers(), resume);
  });
  outset.choice = store::choose(surveys, {premises.identity, premises.id, resume, outset.directory});
  outset.head = {premises.identity, outset.choice.lineage, surveys.size()};
  const auto read = [&] { return store::read_sources(*outset.disk, role.domain, outset.choice, outset.archive); };
  outset.heritage = store::put_together(from_each_server(comm, placement, read), outset.choice, premises.identity);
  if (role.serves) keeper::place_among(outset, role.domain, surveys);

  findings.notices = outset.choice.warnings;
  if (const std::string restored = store::describe(outset.choice, outset.heritage); !restored.empty())
    findings.notices.push_back(fmt::format("resuming from {}: {}", outset.directory, restored));
  if (!role.computes()) return findings;
  Vault& vault = *(findings.vault = make_vault());
  vault.disk = outset.disk;
  vault.directory = outset.directory;
  vault.head = outset.head;
  vault.choice = outset.choice;
  vault.between_snapshots = settings.checkpoint_every;
  if (premises.seconds_left > 0) vault.time_limit = start + std::chrono::seconds(premises.seconds_left);
  return findings;
}

}  // namespace plenum::dsm
