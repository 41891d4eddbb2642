#pragma once

#include "dsm/rank/objects/canvas.hpp"
#include "dsm/rank/session/session.hpp"

namespace plenum::dsm {

/// Tells an exact trace which elements of one array a rank has gathered or scattered. Between two synchronisations
/// their order does not matter, so it collects them, and records each run of neighbours once. Callers hold the rank's
/// watch.
class Sieve final : public LiveView, public std::enable_shared_from_this<Sieve> {
 public:
  Sieve(Session& session, trace::Handle handle, std::uint64_t elements, std::size_t element_bytes)
      : session_(session), handle_(handle), elements_(elements), element_bytes_(element_bytes) {}

  /// `position_of(i)` gives each element in row-major order.
  template <class F>
  void add(trace::Use use, std::size_t count, F position_of) {
    trace::Recorder& recorder = session_.recorder();
    if (!recorder.wants(trace::Kind::touch)) return;
    if (!prepare(recorder, use, recorder.site(), count)) {
      for (std::size_t i = 0; i < count; ++i) record(recorder, 0, position_of(i), 1);
      return;
    }
    auto* words = reinterpret_cast<std::uint64_t*>(bits_->data());
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t position = position_of(i);
      if (words[position / 64] == 0) used_words_.push_back(position / 64);
      words[position / 64] |= std::uint64_t{1} << position % 64;
    }
  }

  void publish() override;
  void refresh() override {}

 private:
  /// Returns whether the elements are to be collected.
  bool prepare(const trace::Recorder&, trace::Use, std::uint32_t site, std::size_t count);
  void record(trace::Recorder&, std::int32_t flags, std::uint64_t first, std::uint64_t count) const;

  Session& session_;
  const trace::Handle handle_;
  const std::uint64_t elements_;
  const std::size_t element_bytes_;
  trace::Use use_{};
  std::uint32_t site_ = 0;
  std::optional<Mapping> bits_;
  std::vector<std::uint64_t> used_words_;
  const trace::Recorder* collector_ = nullptr;
  std::optional<SharedList<LiveView>::Place> listing_;
};

}  // namespace plenum::dsm
