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
    ~Entry() { leave(); }

    void leave() {
      if (!is_listed()) return;
      Entry* last = roster_.entries_.back();
      roster_.entries_[last->position_ = position_] = last;
      roster_.entries_.pop_back();
      position_ = nowhere;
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

  /// Visits each object, and keeps those for which `visit` returns true.
  template <class F>
  void sift(F visit) {
    std::size_t kept = 0;
    for (Entry* entry : entries_) {
      entry->position_ = visit(entry->owner_) ? kept++ : Entry::nowhere;
      if (entry->is_listed()) entries_[entry->position_] = entry;
    }
    entries_.resize(kept);
  }

 private:
  std::vector<Entry*> entries_;
};

}  // namespace plenum::dsm
