#pragma once

namespace plenum::dsm::algebra {

#ifdef __x86_64__
template <class F>
[[gnu::target("avx512f"), gnu::flatten]] auto in_avx512(F loop) {
  return loop();
}
template <class F>
[[gnu::target("avx2"), gnu::flatten]] auto in_avx2(F loop) {
  return loop();
}
#endif

/// Returns loop(), compiled for the widest vectors that this processor has.
template <class F>
auto in_widest_lanes(F loop) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return in_avx512(loop);
  if (__builtin_cpu_supports("avx2")) return in_avx2(loop);
#endif
  return loop();
}

}  // namespace plenum::dsm::algebra
