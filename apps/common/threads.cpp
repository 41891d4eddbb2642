#include "common/threads.hpp"

#include <fmt/format.h>

#include <plenum/error.hpp>
#include <system_error>
#include <utility>

namespace plenum::app {

void add_threads_option(Command& command, std::uint64_t& threads) {
  command.count("--threads", threads, "Threads in each rank; give it as many cores, as with mpirun --bind-to none", 1,
                1024);
}

std::string of_threads(std::uint64_t threads) { return threads == 1 ? "" : fmt::format(" of {} threads", threads); }

Threads::Threads(std::size_t count) : count_(count) {
  try {
    for (std::size_t thread = 1; thread < count; ++thread)
      helpers_.emplace_back([this, thread](const std::stop_token& stop) { help(stop, thread); });
  } catch (const std::system_error& error) {
    throw ResourceError(fmt::format("only {} of {} threads could start ({}); lower --threads", helpers_.size() + 1,
                                    count, error.what()));
  }
}

void Threads::share(std::size_t begin, std::size_t end, const Part& part) {
  std::unique_lock lock(mutex_);
  begin_ = begin;
  end_ = end;
  part_ = &part;
  busy_ = helpers_.size();
  ++loops_;
  lock.unlock();
  started_.notify_all();
  do_share(0);
  lock.lock();
  finished_.wait(lock, [this] { return busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Threads::help(const std::stop_token& stop, std::size_t thread) {
  std::unique_lock lock(mutex_);
  for (std::size_t done = 0; started_.wait(lock, stop, [&] { return loops_ > done; }); ++done) {
    lock.unlock();
    do_share(thread);
    lock.lock();
    if (--busy_ == 0) finished_.notify_one();
  }
}

void Threads::do_share(std::size_t thread) {
  const auto edge = [this](std::size_t k) { return begin_ + ((end_ - begin_) * k + count_ - 1) / count_; };
  try {
    if (edge(thread) < edge(thread + 1)) (*part_)(edge(thread), edge(thread + 1));
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
  }
}

}  // namespace plenum::app
