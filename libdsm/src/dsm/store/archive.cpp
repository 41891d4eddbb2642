#include "dsm/store/archive.hpp"

namespace plenum::dsm::store {

/// Writes one record into a new file.
class Archive::Rewriter {
 public:
  Rewriter(FrameWriter& out, RecordId record) : out_(out), record_(record) {}

  void copy(const Entry& entry) { emit(entry.read(room_)); }

  void condense(const std::vector<Entry>& entries, Condenser condenser) {
    std::map<ObjectId, detail::Type> types;
    std::map<ObjectId, const Entry*> values;
    std::map<std::pair<ObjectId, std::uint64_t>, std::vector<const Entry*>> zones;
    std::vector<const Entry*> notes;
    for (const Entry& entry : entries) {
      if (entry.kind == Frame::value) {
        values[entry.id] = &entry;
      } else if (entry.kind == Frame::writes) {
        zones[{entry.id, entry.number}].push_back(&entry);
      } else if (entry.kind == Frame::note) {
        notes.push_back(&entry);
      } else {
        const Frame frame = entry.read(room_);
        if (frame.kind == Frame::object) types[frame.id] = type_of(expanded<StoredObject>(frame.body));
        emit(frame);
      }
    }
    for (const auto& value : values) copy(*value.second);
    for (const auto& [key, frames] : zones) merge(types.at(key.first), frames);
    if (notes.empty()) return;
    auto next = notes.begin();
    condenser([&] { return next != notes.end() ? std::optional((*next++)->read(room_).body) : std::nullopt; },
              [&](Bytes note) {
                emit({Frame::note, record_, 0, notes.back()->number, note});
              });
  }

  Holding result;

 private:
  void emit(const Frame& frame) {
    result.entries.push_back({out_.file(), out_.add(frame), frame.kind, frame.id, frame.number});
  }

  void merge(const detail::Type& type, const std::vector<const Entry*>& frames) {
    if (frames.size() == 1) return copy(*frames.front());
    Overlay sum(type);
    const auto spill = [&] {
      encode_writes(sum, type.size, [&](std::uint64_t zone, Bytes body) {
        emit({Frame::writes, record_, frames.front()->id, zone, body});
      });
    };
    for (const Entry* entry : frames)
      decode_writes(entry->read(room_), type,
                    [&](const WriteOp& run, const std::byte* values) { sum.add(run, values); });
    spill();
  }

  FrameWriter& out_;
  const RecordId record_;
  Buffer room_;
};

void Archive::add(const FileHandle& file, std::uint64_t last_cut, detail::FunctionRef<void(const Frame&)> see) {
  FrameReader reader(*file);
  while (const std::optional<Frame> frame = reader.next()) {
    if (frame->kind == Frame::mark && frame->number == last_cut) return;
    if (!frame->record) continue;
    Holding& holding = records_[frame->record];
    holding.entries.push_back({file, reader.extent(), frame->kind, frame->id, frame->number});
    holding.has_grown = true;
    see(*frame);
  }
}

void Archive::forget(detail::FunctionRef<bool(RecordId)> goes) {
  std::erase_if(records_, [&](const auto& entry) { return goes(entry.first); });
}

std::vector<Archive::Entry> Archive::entries(RecordId record) const {
  const auto found = records_.find(record);
  return found != records_.end() ? found->second.entries : std::vector<Entry>();
}

Archive::Base Archive::rewrite(Disk& disk, const FileName& name, const Head& head, std::uint64_t replaced,
                               Condenser condenser) {
  Draft draft(disk, name.text());
  FrameWriter out(draft.file(), head);
  Base base{draft.file()};
  std::map<RecordId, Holding> fresh;
  for (const auto& [record, holding] : records_) {
    const std::uint64_t start = out.size();
    Rewriter rewriter(out, record);
    if (holding.has_grown && condenser != nullptr) {
      rewriter.condense(holding.entries, condenser);
    } else {
      for (const Entry& entry : holding.entries) rewriter.copy(entry);
    }
    fresh[record] = std::move(rewriter.result);
    base.records[record] = out.size() - start;
  }
  out.mark(name.serial, replaced);
  draft.commit();
  records_ = std::move(fresh);
  base.size = out.size();
  return base;
}

}  // namespace plenum::dsm::store
