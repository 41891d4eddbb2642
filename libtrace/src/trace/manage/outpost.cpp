#include "trace/manage/outpost.hpp"

#include "trace/manage/collector.hpp"

namespace plenum::trace {

struct Outpost::Parts {
  explicit Parts(std::int32_t rank) : collector(memory, {{.rank = rank}}, {}) {}

  RingMemory memory{1, Calibration{}, 0, 1U << 13};
  Collector collector;
  Batch batch;
  ObjectNumbers numbers;
  std::vector<ObjectInfo> objects{1};  // by number
};

Outpost::Outpost(Recorder& recorder, std::int32_t rank, KindSet kinds) : parts_(std::make_unique<Parts>(rank)) {
  recorder.attach(parts_->memory, 0, rank, {.kinds = kinds});
}

Outpost::~Outpost() = default;

void Outpost::rest() const { parts_->memory.rings().sleep_collector(std::chrono::milliseconds(20)); }

void Outpost::take(const std::function<void(const Event&, const ObjectInfo&)>& visit) {
  auto& [memory, collector, batch, numbers, objects] = *parts_;
  memory.rings().beat();
  for (bool more = true; more;) {
    more = collector.collect(batch);
    for (ObjectInfo& object : batch.objects) {
      const std::uint32_t number = numbers.take();
      objects.resize(std::max<std::size_t>(objects.size(), number + 1));
      objects[number] = std::move(object);
    }
    numbers.end_batch(batch);
    for (std::size_t i = 0; i < batch.rows.rows; ++i) {
      Event event = batch.rows.row(i);
      event.time_ns -= batch.end_ns;
      if (event.object != no_object) visit(event, objects[event.object]);
    }
  }
}

}  // namespace plenum::trace
