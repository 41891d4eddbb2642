#include "dsm/keeper/snapshots.hpp"

namespace plenum::dsm::keeper {

using store::FileName;

void Snapshots::make_up_copies(Then then) {
  const Gathering all(std::move(then));
  for (const store::Source& part : office_.outset.choice.snapshot) {
    if (part.domain == office_.host.domain() && !part.has_copy) copy(part.files.front(), all.part());
  }
  all.close();
}

void Snapshots::copy(const FileName& name, Then then) {
  if (!office_.outset.twin) return then({});
  ++copies_;
  const auto done = [this, then = std::move(then)](const std::string& fault) {
    --copies_;
    then(fault);
  };
  const auto opened = std::make_shared<store::Archive::Base>();
  const auto open = [this, name, opened] {
    opened->file = office_.disk().open(name.text());
    opened->size = opened->file->size();
  };
  office_.errands->run(Lane::bulk, open, [this, name, opened, done](const std::string& fault) {
    fault.empty() ? mirror_.copy(name, opened->file, {0, opened->size}, Copy::commit, done) : done(fault);
  });
}

std::optional<Part> Snapshots::on(Peer from, const Part& part) {
  if (!from.is_server()) {
    heard_ = std::max(heard_, part.step);
    const auto settle = [this, part](const std::string& fault) {
      office_.send(0, Part{part.step, part.part, part.parts, fault});
      saving_.settled = std::max(saving_.settled.load(), part.step);
    };
    part.fault.empty() ? copy({FileName::snapshot, office_.launch(), part.step, part.part}, settle)
                       : settle(part.fault);
    return std::nullopt;
  }
  if (part.step <= decided_ || (part.fault.empty() && ++tallies_[part.step] < part.parts)) return std::nullopt;
  decided_ = part.step;
  tallies_.erase(tallies_.begin(), tallies_.upper_bound(decided_));
  return part;
}

void Snapshots::on_loss() {
  if (const std::uint64_t step = saving_.begun; step > heard_)
    on({0, 0}, Part{.step = step, .fault = "a rank was lost"});
}

void Snapshots::sweep(std::function<bool(const FileName&)> may_go) {
  if (!office_.outset.sweeps) return;
  const auto goes = [kept = kept_, may_go = std::move(may_go)](const FileName& name) {
    const store::SnapshotId id{name.launch, name.serial};
    return may_go(name) && (name.kind != FileName::snapshot || std::ranges::count(kept, id) == 0);
  };
  office_.errands->run(
      Lane::bulk, [this, goes] { store::sweep(office_.disk(), goes); }, [](const std::string&) {});
}

void Snapshots::on_whole(std::uint64_t step) {
  const store::SnapshotId newest{office_.launch(), step};
  kept_.insert(kept_.begin(), newest);
  kept_.resize(std::min<std::size_t>(kept_.size(), 2));
  sweep([newest](const FileName& name) {
    return name.kind == FileName::snapshot && store::SnapshotId(name.launch, name.serial) < newest;
  });
}

void Snapshots::on_failed(std::uint64_t step) {
  sweep([failed = store::SnapshotId(office_.launch(), step)](const FileName& name) {
    return name.kind == FileName::snapshot && store::SnapshotId(name.launch, name.serial) == failed;
  });
}

void Snapshots::on_established() {
  // A mark of an ended job must outlast the files that it voids.
  for (const bool marks : {false, true}) {
    sweep([marks, id = office_.launch().id](const FileName& name) {
      return name.launch.id != id && (name.kind == FileName::ended) == marks;
    });
  }
}

}  // namespace plenum::dsm::keeper
