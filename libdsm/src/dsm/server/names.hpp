#pragma once

#include "dsm/protocol/messages.hpp"

#include <forward_list>
#include <set>
#include <unordered_map>

namespace plenum::dsm {

/// The paths that one server can answer for. It knows the objects of the groups that it links, and which servers link
/// their subgroups. A search starts at domain 0, which links the world.
class Names {
 public:
  /// Each collision is a miss in the processor's cache once there are many names.
  Names() { entries_.max_load_factor(0.25F); }

  /// The object takes the name when it is published. Until then, searches are told to wait.
  void announce(const Descriptor& object) { entries_[object.path].unpublished.push_front(object.id); }

  void publish(const Descriptor& object) {
    const auto entry = entries_.find(object.path);
    if (entry == entries_.end() || entry->second.unpublished.remove(object.id) == 0) return;
    if (object.stamp < entry->second.stamp) return;
    entry->second.object = object.id;
    entry->second.stamp = object.stamp;
  }

  void withdraw(const Descriptor& object) {
    const auto entry = entries_.find(object.path);
    if (entry == entries_.end()) return;
    entry->second.unpublished.remove(object.id);
    if (entry->second.object == object.id) entry->second.object = 0;
    if (entry->second.object == 0 && entry->second.unpublished.empty()) entries_.erase(entry);
  }

  void refer(const message::Refer& refer) {
    referrals_[refer.prefix].insert(refer.domain);
    longest_prefix_ = std::max(longest_prefix_, refer.prefix.size());
  }

  /// Fills in all of the answer but the object, which it returns, or else 0.
  ObjectId find(const std::string& path, message::Found& found) const {
    for (std::size_t length = 0; length <= std::min(path.size(), longest_prefix_); ++length) {
      if (length > 0 && path[length - 1] != '/') continue;
      const auto referral = referrals_.find(path.substr(0, length));
      if (referral == referrals_.end()) continue;
      found.referrals.insert(found.referrals.end(), referral->second.begin(), referral->second.end());
    }
    const auto entry = entries_.find(path);
    if (entry == entries_.end()) return 0;
    found.being_created = !entry->second.unpublished.empty();
    return entry->second.object;
  }

 private:
  struct Entry {
    ObjectId object = 0;
    std::uint64_t stamp = 0;
    std::forward_list<ObjectId> unpublished;
  };

  std::unordered_map<std::string, Entry> entries_;
  std::unordered_map<std::string, std::set<int>> referrals_;
  std::size_t longest_prefix_ = 0;
};

}  // namespace plenum::dsm
