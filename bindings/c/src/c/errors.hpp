#pragma once

#include <plenum/plenum.h>

#include <string>

namespace plenum::c {

/// Makes the exception that is being handled this thread's last error, and returns its status.
int report(const char* call) noexcept;

/// Runs the body of a C call, and lets no exception out.
template <class F>
int guarded(const char* call, F body) noexcept {
  try {
    body();
    return PLENUM_OK;
  } catch (...) {
    return report(call);
  }
}

/// Throws UsageError.
[[noreturn]] void refuse(const std::string& problem);
[[noreturn]] void refuse_null(const char* name);

template <class T>
T* need(T* pointer, const char* name) {
  if (pointer == nullptr) [[unlikely]]
    refuse_null(name);
  return pointer;
}

/// Clears a handle that a call is to fill, so that it is null if the call fails.
template <class Handle>
Handle& cleared(Handle* handle) {
  return *need(handle, "the place for the new handle") = {};
}

/// Turns what a callback returns into an exception. Make one just before the call.
class Callback {
 public:
  Callback();
  /// Uses the last error's message if the callback left one.
  void check(int status) const;

 private:
  std::uint64_t errors_before_;
};

}  // namespace plenum::c
