#pragma once

#if defined(__SANITIZE_THREAD__)
extern "C" {
void AnnotateIgnoreReadsBegin(const char* file, int line);
void AnnotateIgnoreReadsEnd(const char* file, int line);
void AnnotateIgnoreWritesBegin(const char* file, int line);
void AnnotateIgnoreWritesEnd(const char* file, int line);
void AnnotateHappensBefore(const char* file, int line, const volatile void* address);
void AnnotateHappensAfter(const char* file, int line, const volatile void* address);
}
#endif

namespace plenum::dsm {

/// Blocks are copied and compared whole while threads use other elements of them, and the protocol sees to it that
/// what was caught in mid-write is not used. This hides such a pass, and nothing else, from ThreadSanitizer.
struct [[maybe_unused]] Unwatched {
#if defined(__SANITIZE_THREAD__)
  Unwatched() {
    AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
  }
  ~Unwatched() {
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
  }
#endif
};

/// News of a server thread's writes may reach its own process by way of another, where ThreadSanitizer cannot follow.
/// These tell it of that order, and cost nothing in other builds.
inline void note_release([[maybe_unused]] const void* board) {
#if defined(__SANITIZE_THREAD__)
  AnnotateHappensBefore(__FILE__, __LINE__, board);
#endif
}
inline void note_acquire([[maybe_unused]] const void* board) {
#if defined(__SANITIZE_THREAD__)
  AnnotateHappensAfter(__FILE__, __LINE__, board);
#endif
}

}  // namespace plenum::dsm
