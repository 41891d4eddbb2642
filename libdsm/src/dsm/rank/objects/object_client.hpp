#pragma once

#include "dsm/rank/session/session.hpp"
#include "dsm/rank/thread/traced.hpp"

namespace plenum::dsm {

/// What a rank knows of an object once its server counts a handle for it.
struct Attachment {
  std::shared_ptr<Session> session;
  Descriptor descriptor;
  std::uint64_t offset = 0;
  int group_rank = -1;  ///< -1 for an outsider
};

/// The part that a rank's arrays, variables and mutexes have in common. A rank has at most one for each object.
class ObjectClient : public Attendee, public std::enable_shared_from_this<ObjectClient> {
 public:
  explicit ObjectClient(Attachment attachment, bool is_window = false)
      : owner_(std::move(attachment.session)),
        session_(*owner_),
        descriptor_(std::move(attachment.descriptor)),
        group_rank_(attachment.group_rank) {
    if (!session_.recorder().attached() || descriptor_.is_internal) return;
    trace::ObjectInfo info = trace_info(descriptor_);
    if (is_window) info.home = trace::HomePolicy::window;
    handle_ = session_.recorder().define(info);
  }
  ~ObjectClient() override {
    session_.recorder().forget(handle_);
    session_.dismiss(descriptor_.id, this);
  }
  ObjectClient(const ObjectClient&) = delete;
  ObjectClient& operator=(const ObjectClient&) = delete;

  const Descriptor& descriptor() const { return descriptor_; }

 protected:
  bool is_member() const { return group_rank_ >= 0; }
  [[noreturn]] void misuse(std::string_view problem) const { session_.misuse(describe(descriptor_), problem); }
  void check_open() const {
    if (!session_.is_open()) [[unlikely]]
      misuse("its runtime is closed; finish with it before close()");
  }

  const std::shared_ptr<Session> owner_;
  Session& session_;
  const Descriptor descriptor_;
  const int group_rank_;
  trace::Handle handle_;
};

/// Returns the rank's client of the object, which is new unless it has one. It takes over the attachment's handle.
template <class Client>
std::shared_ptr<Client> client_for(const Attachment& attachment) {
  return std::static_pointer_cast<Client>(
      attachment.session->admit(attachment.descriptor.id, std::make_shared<Client>(attachment)));
}

}  // namespace plenum::dsm
