#pragma once

#include <plenum/trace.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace plenum {

class Runtime;

namespace dsm {
class CountedRegion;
class Process;
class Session;
}  // namespace dsm

/// A named stretch of one rank's time. It is recorded when it ends, which its destructor sees to.
class [[nodiscard]] Region {
 public:
  Region(Region&&) noexcept = default;
  Region& operator=(Region&&) = delete;
  ~Region() { end(); }

  /// Ends it early. Further calls do nothing.
  void end();

 private:
  friend class Tracing;
  Region() = default;
  Region(std::shared_ptr<dsm::Session> session, std::string_view name);

  std::shared_ptr<dsm::Session> session_;
  std::shared_ptr<dsm::CountedRegion> counted_;
  std::uint32_t handle_ = 0;
  std::int64_t start_ns_ = 0;
};

/// A compute rank's handle on the job's trace. No call is collective, and all but summary() are harmless when the job
/// is not traced.
class Tracing {
 public:
  explicit Tracing(const Runtime& runtime);

  /// Whether the option `trace` was given.
  bool enabled() const;
  /// The run's folder, on each node that has a manager. Empty if the job is not traced.
  std::string folder() const;

  /// Starts a region. Regions may nest, and there may be millions of names.
  Region region(std::string_view name) const;

  /// Stops recording and counting this rank's events, until resume(). Pauses do not nest.
  void pause() const;
  void resume() const;

  /// Asks the managers for the whole job's totals so far. They hold all that any rank did before the call, such as
  /// before a barrier that this rank has passed. Throws UsageError if the job is not traced.
  TraceSummary summary(const TraceQuery& query = {}) const;

 private:
  std::shared_ptr<dsm::Process> process_;
};

}  // namespace plenum
