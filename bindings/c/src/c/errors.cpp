#include "c/errors.hpp"

#include "c/task.hpp"

#include <plenum/sched/results.hpp>

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>

namespace plenum::c {
namespace {

/// As with errno, there is no handle to keep it in: the handle may be what is wrong.
struct LastError {
  std::string message;
  std::uint64_t count = 0;
};
thread_local LastError last_error;

int note_error(int status, const char* call, const char* message) noexcept {
  ++last_error.count;
  try {
    last_error.message = call != nullptr ? fmt::format("{}: {}", call, message) : std::string(message);
  } catch (const std::bad_alloc&) {
    last_error.message = "out of memory";  // short enough to need none
  }
  return status;
}

}  // namespace

int report(const char* call) noexcept {
  try {
    throw;
  } catch (const UsageError& error) {
    return note_error(PLENUM_ERROR_USAGE, call, error.what());
  } catch (const ResourceError& error) {
    return note_error(PLENUM_ERROR_RESOURCE, call, error.what());
  } catch (const RankLost& error) {
    return note_error(PLENUM_ERROR_RANK_LOST, call, error.what());
  } catch (const TasksFailed& error) {
    return note_error(PLENUM_ERROR_TASKS_FAILED, call, error.what());
  } catch (const std::bad_alloc&) {
    return note_error(PLENUM_ERROR_RESOURCE, call, "out of memory");
  } catch (const std::exception& error) {
    return note_error(PLENUM_ERROR, call, error.what());
  } catch (...) {
    return note_error(PLENUM_ERROR, call, "an exception that is not a std::exception");
  }
}

void refuse(const std::string& problem) { throw UsageError(problem); }

void refuse_null(const char* name) { refuse(fmt::format("{} is NULL", name)); }

Callback::Callback() : errors_before_(last_error.count) {}

void Callback::check(int status) const {
  if (status == PLENUM_OK) return;
  if (last_error.count == errors_before_) throw Error(fmt::format("the callback returned {}", status));
  if (status == PLENUM_ERROR_USAGE) throw UsageError(last_error.message);
  if (status == PLENUM_ERROR_RANK_LOST) throw RankLost(last_error.message);
  throw Error(last_error.message);
}

}  // namespace plenum::c

const char* plenum_last_error(void) { return plenum::c::last_error.message.c_str(); }

int plenum_set_error(int status, const char* message) {
  return plenum::c::note_error(status, nullptr, message != nullptr ? message : "");
}

int plenum_check(int status) {
  if (status == PLENUM_OK) return status;
  bool in_task = false;
  plenum::c::guarded(__func__, [&] {
    plenum::c::with_current_task([&](plenum::c::TaskEffects& task) {
      in_task = true;
      task.fail(plenum_last_error());
    });
  });
  if (in_task) return status;
  // Only one thread may call exit(), and a loop's threads tend to fail together. An exit handler may come here again.
  static std::recursive_mutex& exiting = *new std::recursive_mutex;
  exiting.lock();
  std::fprintf(stderr, "plenum: %s\n", plenum_last_error());
  std::exit(status == PLENUM_ERROR_USAGE ? 2 : 1);
}
