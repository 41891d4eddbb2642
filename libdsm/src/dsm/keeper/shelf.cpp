#include "dsm/keeper/shelf.hpp"

namespace plenum::dsm::keeper {

using store::FileName;
using store::Scribe;

namespace {

auto replaced_by(std::uint64_t step) {
  return [step](RecordId record) { return record.step > 0 && record.step < step; };
}

}  // namespace

Shelf::Shelf(Office& office, Mirror& mirror)
    : office_(office),
      mirror_(mirror),
      scribe_(office.disk(), office.outset.head, office.launch(), office.host.domain(), office.pace().slack_bytes),
      replaced_(office.outset.choice.step()),
      first_cut_([this](const std::string& fault) { std::exchange(first_seal_, {})(fault); }) {
  std::set<RecordId> live;
  for (const auto& entry : office.outset.heritage) live.insert(entry.second.record);
  office.outset.archive.forget([&](RecordId record) { return !live.contains(record); });
}

void Shelf::start() { rewrite(0, {}, std::exchange(first_base_, {})); }

void Shelf::add(store::Frame frame, Blob body, bool lasts) {
  const std::uint64_t bytes = sizeof frame + body.size();
  if (frame.record.step > 0) office_.replaceable += bytes;
  queue(
      [frame, body = std::move(body), lasts](Scribe& scribe) mutable {
        frame.body = body;
        scribe.add(frame, lasts);
      },
      bytes);
}

void Shelf::add_writes(RecordId record, std::shared_ptr<const store::Positions> positions, Blob ops) {
  const std::uint64_t bytes = sizeof(store::Frame) + ops.size();
  if (record.step > 0) office_.replaceable += bytes;
  queue([record, positions = std::move(positions),
         ops = std::move(ops)](Scribe& scribe) { scribe.add_writes(record, *positions, ops); },
        bytes);
}

/// Small jobs wait for more, since each hand-over wakes a thread.
void Shelf::queue(Job job, std::uint64_t bytes) {
  if (!fault_.empty()) return;
  office_.is_dirty = true;
  jobs_.push_back(std::move(job));
  backlog_ += bytes;
  if ((queued_ += bytes) >= office_.pace().backlog_bytes / 32) submit(Copy::none, [](const std::string&) {});
}

void Shelf::submit(Copy::Ending ending, Then then) {
  const auto tip = std::make_shared<Scribe::Tip>();
  const auto done = [this, then = std::move(then), bytes = std::exchange(queued_, 0)](const std::string& fault) {
    backlog_ -= bytes;
    if (!fault.empty()) halt(fault);
    then(fault_);
  };
  office_.errands->run(
      Lane::journal,
      [this, tip, jobs = std::exchange(jobs_, {})] {
        // No later frame, and above all no mark, may follow one that was lost.
        require(!std::exchange(scribe_is_at_fault_, true), "an earlier write has failed");
        for (const Job& job : jobs) job(scribe_);
        scribe_is_at_fault_ = false;
        *tip = scribe_.tip();
      },
      [this, tip, ending, done](const std::string& fault) {
        if (!fault.empty() || tip->size == mirrored_) return done(fault);
        const std::uint64_t start = std::exchange(mirrored_, tip->size);
        mirror_.copy(tip->name, tip->file, {start, tip->size - start}, ending, done);
      });
}

void Shelf::seal(std::uint64_t cut, Then then) {
  if (first_cut_) {
    first_seal_ = std::exchange(then, first_cut_->part());
    std::exchange(first_cut_, std::nullopt)->close();
  }
  if (!fault_.empty()) return then(fault_);
  jobs_.emplace_back([cut, replaced = replaced_](Scribe& scribe) { scribe.seal(cut, replaced); });
  const Gathering both(std::move(then));
  submit(Copy::sync, both.part());
  const auto full = std::make_shared<Scribe::Tip>();
  const auto roll = [this, cut, full, may_roll = !is_rewriting_] {
    if (!may_roll || !scribe_.is_outgrown()) return;
    *full = scribe_.tip();
    scribe_.roll(cut + 1);
  };
  office_.errands->run(Lane::journal, roll, [this, full, rolled = both.part()](const std::string& fault) {
    if (full->file) {
      rolled_ = *full;
      mirrored_ = 0;
    }
    rolled(fault);
  });
  both.close();
}

void Shelf::forget(const std::function<bool(RecordId)>& goes) {
  jobs_.emplace_back([goes](Scribe& scribe) { scribe.forget(goes); });
  forgotten_.push_back(goes);
}

void Shelf::on_stable(std::uint64_t cut, std::vector<RecordId> superseded) {
  if (!superseded.empty()) {
    std::ranges::sort(superseded);
    forget([gone = std::move(superseded)](RecordId record) { return std::ranges::binary_search(gone, record); });
    office_.is_dirty = true;
  }
  if (rolled_ && fault_.empty()) rewrite(cut, *std::exchange(rolled_, std::nullopt), [](const std::string&) {});
}

void Shelf::on_snapshot(std::uint64_t step) {
  replaced_ = step;
  if (fault_.empty()) jobs_.emplace_back([step](Scribe& scribe) { scribe.forget(replaced_by(step)); });
  office_.is_dirty = true;
}

void Shelf::halt(const std::string& fault) {
  if (fault_.empty()) fault_ = fault;
  jobs_.clear();
}

/// Each disk keeps the old files until it has the whole of the new one.
void Shelf::rewrite(std::uint64_t cut, const Scribe::Tip& segment, Then then) {
  is_rewriting_ = true;
  const FileName name{FileName::base, office_.launch(), cut, static_cast<std::uint64_t>(office_.host.domain())};
  std::vector<FileName> outdated;
  if (segment.file) outdated = {base_, segment.name};
  base_ = name;

  const auto base = std::make_shared<store::Archive::Base>();
  const auto work = [=, this, replaced = replaced_, condense = condenser, gone = std::exchange(forgotten_, {})] {
    store::Archive& archive = office_.outset.archive;
    if (segment.file) archive.add(segment.file, cut, [](const store::Frame&) {});
    for (const auto& goes : gone) archive.forget(goes);
    archive.forget(replaced_by(replaced));
    *base = archive.rewrite(office_.disk(), name, office_.outset.head, replaced, condense);
    for (const FileName& old : outdated) office_.disk().remove(old.text());
  };
  const auto done = [this, outdated, then = std::move(then)](const std::string& fault) {
    is_rewriting_ = false;
    fault.empty() ? mirror_.discard(outdated) : halt(fault);
    office_.is_dirty |= !fault.empty();
    then(fault);
  };
  office_.errands->run(Lane::bulk, work, [this, base, name, done](const std::string& fault) {
    if (!fault.empty()) return done(fault);
    // What has been forgotten since the rewrite began must not come back into the accounts.
    jobs_.emplace_back([base, gone = forgotten_, replaced = replaced_](Scribe& scribe) {
      scribe.note_base(base->records);
      for (const auto& goes : gone) scribe.forget(goes);
      scribe.forget(replaced_by(replaced));
    });
    mirror_.copy(name, base->file, {0, base->size}, Copy::commit, done);
  });
}

}  // namespace plenum::dsm::keeper
