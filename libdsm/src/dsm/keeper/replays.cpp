#include "dsm/keeper/replays.hpp"

namespace plenum::dsm::keeper {

/// A holder reads on only when its last notes have been taken, so a long record never piles up here.
class Replays::Arrival final : public Replay {
 public:
  explicit Arrival(Office& office) : office_(office) {}

  std::optional<Blob> next_note() override {
    if (taken_ == batch_.notes.size()) return std::nullopt;
    Blob note = std::move(batch_.notes[taken_]);
    if (++taken_ == batch_.notes.size()) office_.send(sender_, Receipt{batch_.ticket});
    return note;
  }
  bool is_done() const override { return is_done_; }
  const std::string& fault() const override { return fault_; }

  void take(int sender, Notes batch) {
    sender_ = sender;
    batch_ = std::move(batch);
    taken_ = 0;
  }
  void end(const std::string& fault) {
    fault_ = fault;
    is_done_ = true;
  }

 private:
  Office& office_;
  int sender_ = 0;
  Notes batch_;
  std::size_t taken_ = 0;
  bool is_done_ = false;
  std::string fault_;
};

/// The loop and the bulk lane take turns at it.
struct Replays::Reading {
  int broker;
  Unpack request;
  std::map<ObjectId, store::Positions> arrays{};
  std::optional<std::vector<store::Archive::Entry>> entries{};
  std::size_t next = 0;
  Buffer log{};
  std::vector<Blob> notes{};

  void read(std::uint64_t bytes) {
    Buffer room;
    for (std::uint64_t done = 0; next < entries->size() && done < bytes; ++next) {
      const store::Archive::Entry& entry = (*entries)[next];
      if (entry.kind != store::Frame::note && entry.kind != store::Frame::writes) continue;
      const store::Frame frame = entry.read(room);
      done += entry.extent.size;
      if (frame.kind == store::Frame::note) {
        notes.emplace_back(frame.body.begin(), frame.body.end());
        continue;
      }
      const store::Positions& array = arrays.at(frame.id);
      store::decode_writes(frame, array.array().spec.type,
                           [&](const WriteOp& run, const std::byte* values) { array.append_to_log(log, run, values); });
    }
  }
};

std::unique_ptr<Replay> Replays::start(const Inherited& record, Bytes objects, RecordId into) {
  auto arrival = std::make_unique<Arrival>(office_);
  arrivals_[record.record] = arrival.get();
  const Gathering holders(
      [this, id = record.record](const std::string& fault) { arrivals_.extract(id).mapped()->end(fault); });
  for (const int holder : record.holders) {
    office_.ask(holder, Unpack{0, record.record, into, objects},
                [done = holders.part()](const Receipt& receipt) { done(receipt.fault); });
  }
  holders.close();
  return arrival;
}

void Replays::on(Peer from, Notes notes) {
  Arrival* arrival = arrivals_.at(notes.record);
  arrival->take(from.domain, std::move(notes));
}

void Replays::on(Peer from, const Unpack& request) {
  const auto reading = std::make_shared<Reading>(Reading{from.domain, {request.ticket, request.record, request.into}});
  for (auto& [id, object] : unpacked<Resolution>(request.objects)) {
    if (object.kind == ObjectKind::array) reading->arrays.try_emplace(id, std::move(object));
  }
  read_on(reading);
}

void Replays::read_on(const std::shared_ptr<Reading>& reading) {
  const auto read = [this, reading] {
    if (!reading->entries) reading->entries = shelf_.archive().entries(reading->request.record);
    reading->read(office_.pace().backlog_bytes / 8);
  };
  office_.errands->run(Lane::bulk, read, [this, reading](const std::string& fault) {
    const Gathering step([this, reading, fault](const std::string&) {
      if (fault.empty() && reading->next < reading->entries->size()) return read_on(reading);
      office_.send(reading->broker, Receipt{reading->request.ticket, fault});
    });
    if (!reading->log.empty())
      apply_(reading->request.into, std::exchange(reading->log, {}), [done = step.part()] { done({}); });
    if (!reading->notes.empty()) {
      office_.ask(reading->broker, Notes{0, reading->request.record, std::exchange(reading->notes, {})},
                  [done = step.part()](const Receipt&) { done({}); });
    }
    step.close();
  });
}

}  // namespace plenum::dsm::keeper
