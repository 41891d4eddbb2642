#include "sched/late/reporter.hpp"

#include "base/background.hpp"

#include <algorithm>

namespace plenum::sched {

Reporter::Reporter(trace::Recorder& recorder, const Welcome& welcome, std::function<void(Frame)> send,
                   std::function<Time()> delay)
    : outpost_(recorder, welcome.guest, welcome.traced), send_(std::move(send)), delay_(std::move(delay)) {
  thread_ = base::start_thread("plenum-trace", [this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); outpost_.rest()) flush();
  });
}

void Reporter::flush() {
  constexpr std::size_t longest_path = 8192;
  const std::scoped_lock lock(mutex_);
  const std::int64_t delay = delay_().count();
  Rows frame;
  std::size_t bytes = 0;
  outpost_.take([&](const trace::Event& event, const trace::ObjectInfo& object) {
    const auto type = static_cast<std::uint8_t>(object.type);
    const std::string_view path = std::string_view(object.path).substr(0, longest_path);
    auto subject = std::ranges::find_if(frame.subjects, [&](const Rows::Subject& known) {
      return known.type == type && known.id == object.id && known.path == path;
    });
    if (subject == frame.subjects.end()) {
      subject = frame.subjects.insert(subject, {type, object.id, std::string(path)});
      bytes += sizeof *subject + path.size();
    }
    frame.rows.push_back({std::max<std::int64_t>(delay - event.time_ns, 0), event.duration_ns, event.task, event.offset,
                          event.bytes, event.span, event.count, event.stride, event.peer,
                          static_cast<std::uint16_t>(subject - frame.subjects.begin()),
                          static_cast<std::uint16_t>(event.kind)});
    if ((bytes += sizeof(Rows::Row)) < largest_frame / 2) return;
    send_(std::exchange(frame, {}));
    bytes = 0;
  });
  if (!frame.rows.empty()) send_(std::move(frame));
}

}  // namespace plenum::sched
