#pragma once

#include "dsm/service/service.hpp"
#include "dsm/startup/communicator.hpp"
#include "dsm/tracing/plan.hpp"
#include "trace/manage/running_post.hpp"
#include "trace/record/recorder.hpp"
#include "trace/record/ring_memory.hpp"

#include <memory>
#include <optional>

namespace plenum::dsm {

/// One process's part in tracing: its rings, and the thread of its manager or relay if it hosts one.
class TraceRoles {
 public:
  /// Collective over every process, before any server runs. All throw ResourceError if a manager cannot write.
  TraceRoles(const Communicator&, const trace::Settings&, const Placement&, const std::vector<Spot>&);
  ~TraceRoles();

  /// The recorder must be closed before this is destroyed.
  void attach_rank(trace::Recorder&);
  void attach_server(trace::Recorder&);

  /// With several posts, each server needs a Courier, and stamps its messages with its rings' clock.
  bool has_several_posts() const { return plan_.posts.size() > 1; }
  const TracePlan& plan() const { return plan_; }
  /// Those of this process's domain.
  trace::RingSet& rings() const { return memory_->rings(); }

  /// Waits until the servers that this process traces have ended, and seals its files.
  void finish();

  const std::string& run_name() const { return plan_.supervision.run.name; }
  std::filesystem::path run_folder() const { return settings_.directory / run_name(); }
  /// The post of this process's domain.
  int post() const { return post_number_; }

 private:
  trace::Settings settings_;
  Role role_;
  TracePlan plan_;
  int post_number_ = 0;
  std::optional<trace::RingMemory> hosted_memory_, memory_;
  std::unique_ptr<trace::RunningPost> post_;
};

}  // namespace plenum::dsm
