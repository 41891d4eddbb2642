#pragma once

#include <cstddef>
#include <vector>

namespace plenum::dsm {

/// A set of objects, each of which keeps its own place in it, so that joining and leaving take constant time.
template <class T>
class Roster {
 public:
  /// An object's membership, which ends with it.
  class Entry {
   public:
    Entry(Roster& roster, T& owner) : roster_(roster), owner_(owner) {}
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() {
      if (!is_listed()) return;
      Entry* last = roster_.entries_.back();
      roster_.entries_[last->position_ = position_] = last;
      roster_.entries_.pop_back();
    }

    bool is_listed() const { return position_ != nowhere; }
    void join() {
      if (is_listed()) return;
      position_ = roster_.entries_.size();
      roster_.entries_.push_back(this);
    }

   private:
    friend class Roster;
    static constexpr std::size_t nowhere = ~std::size_t{0};

    Roster& roster_;
    T& owner_;
    std::size_t position_ = nowhere;
  };

  bool empty() const { return entries_.empty(); }

  template <class F>
  void for_each(F visit) const {
    for (Entry* entry : entries_) visit(entry->owner_);
  }
  /// Visits each object, and empties the set.
  template <class F>
  void drain(F visit) {
    for (Entry* entry : entries_) {
      entry->position_ = Entry::nowhere;
      visit(entry->owner_);
    }
    entries_.clear();
  }

 private:
  std::vector<Entry*> entries_;
};

}  // namespace plenum::dsm
