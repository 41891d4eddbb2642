#include "dsm/keeper/keeper.hpp"

namespace plenum::dsm::keeper {

Keeper::Keeper(ServiceHost& host, Outset outset, std::unique_ptr<Errands> errands, Saving& saving, Pacer::Warn warn)
    : office_(host, std::move(outset), std::move(errands)), saving_(saving) {
  if (host.domain() == 0) pacer_.emplace(office_, saving, std::move(warn));
  // This launch's journal builds on the snapshot, and so must not replace the last one's before that is as safe.
  snapshots_.make_up_copies([this](const std::string& fault) {
    if (!fault.empty()) shelf_.halt(fault);
    shelf_.start();
  });
  const Job& job = host.job();
  for (std::size_t child = host.domain() * job.fan_out + 1;
       std::cmp_less(child, job.domains) && children_.size() < job.fan_out; ++child)
    children_.push_back(static_cast<int>(child));
}

int Keeper::parent() const { return static_cast<int>((office_.host.domain() - 1) / office_.host.job().fan_out); }

void Keeper::tell_children(const Message& message) {
  for (const int child : children_) office_.send(child, message);
}

void Keeper::on_message(Peer from, Bytes bytes) {
  std::visit([&](auto body) { on(from, std::move(body)); }, unpack_variant<Message>(bytes));
}

void Keeper::on(Peer, const Wave& wave) {
  tell_children(wave);
  wave_ = wave;
  awaited_ = children_.size();
  if (wave.phase == Wave::freeze) {
    has_nudged_ = false;
    records_.freeze();
  } else if (wave.phase == Wave::seal) {
    intake_.on_seal();
    sealed_.reset();
    shelf_.seal(wave.cut, [this, superseded = records_.seal()](const std::string& fault) {
      sealed_ = {fault, superseded};
    });
    office_.is_dirty = false;
  } else {
    records_.thaw();
  }
}

bool Keeper::has_done_wave() const {
  if (wave_->phase == Wave::freeze) return records_.is_frozen();
  // The last cut of a job also waits for the copies of its last snapshot.
  const bool is_last = ranks_left_ == office_.host.job().ranks();
  return wave_->phase == Wave::seal || (sealed_ && (!is_last || snapshots_.is_idle()));
}

void Keeper::on(Peer, const Echo& echo) {
  --awaited_;
  if (echo_.fault.empty()) echo_.fault = echo.fault;
  echo_.superseded.insert(echo_.superseded.end(), echo.superseded.begin(), echo.superseded.end());
}

void Keeper::on(Peer, const News& news) {
  tell_children(news);
  switch (news.kind) {
    case News::stable:
      shelf_.on_stable(news.number, news.superseded);
      if (news.number == 1) snapshots_.on_established();
      break;
    case News::halted:
      shelf_.halt("the journal has been given up");
      records_.halt();
      break;
    case News::snapshot:
      snapshots_.on_whole(news.number);
      shelf_.on_snapshot(news.number);
      break;
    case News::no_snapshot: snapshots_.on_failed(news.number); break;
    case News::saved: saving_.answered = requests_seen_; break;
    case News::over: is_over_ = true;
  }
}

void Keeper::on(Peer, const Nudge& nudge) {
  if (pacer_) return pacer_->on_nudge(nudge.is_urgent);
  if (!std::exchange(has_nudged_, true) || nudge.is_urgent) office_.send(parent(), nudge);
}

void Keeper::on(Peer from, const Part& part) {
  if (const std::optional<Part> outcome = snapshots_.on(from, part)) pacer_.value().on_snapshot(*outcome);
}

void Keeper::on_departure(int rank, Departure how, const std::string&) {
  // It may have been writing this domain's part of a snapshot.
  if (how == Departure::lost && office_.host.job().seats[rank].domain == office_.host.domain()) snapshots_.on_loss();
  may_have_failed_ |= how != Departure::closed;
  if (++ranks_left_ == office_.host.job().ranks() && may_have_failed_ && pacer_) pacer_->on_ending();
}

Clock::time_point Keeper::tick(Clock::time_point now) {
  office_.errands->poll();
  if (office_.replaceable > 0) saving_.replaceable += std::exchange(office_.replaceable, 0);
  intake_.catch_up();
  records_.proceed(now);
  if (wave_ && awaited_ == 0 && has_done_wave()) {
    if (std::exchange(wave_, std::nullopt)->phase == Wave::thaw) {
      ++awaited_;
      on({}, std::as_const(*sealed_));
    }
    const Echo echo = std::exchange(echo_, {});
    pacer_ ? pacer_->on_echo(echo) : office_.send(parent(), echo);
  }
  if (const std::uint64_t asked = saving_.asked; std::exchange(requests_seen_, asked) != asked) on({}, Nudge{true});
  if (office_.is_dirty && !records_.is_cutting()) {
    office_.is_dirty = false;
    on({}, Nudge{});
  }
  if (now >= next_look_) next_look_ = now + office_.pace().between_looks;
  return pacer_ ? std::min(next_look_, pacer_->tick(now)) : next_look_;
}

/// The mark comes first, so that what a kill leaves of the files is not taken for a state with parts missing.
void Keeper::remove_state() {
  using store::FileName;
  if (pacer_) pacer_->on_removal();
  office_.errands->stop();
  store::Disk& disk = office_.disk();
  const store::Launch launch = office_.launch();
  const auto domain = static_cast<std::uint64_t>(office_.host.domain());
  const std::string mark = FileName{FileName::ended, launch, 0, domain}.text();
  try {
    disk.create(mark);
    disk.sync_names();
  } catch (const ResourceError&) {  // on a full disk, the files must go all the more
  }
  store::sweep(disk, [&](const FileName& name) {
    return name.launch.id != launch.id || (name.kind != FileName::ended && name.kind != FileName::lock);
  });
  disk.remove(mark);
}

}  // namespace plenum::dsm::keeper
