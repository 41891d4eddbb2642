#include "armci/transfers.hpp"

#include "armci/refuse.hpp"

namespace plenum::armci {
namespace {

using dsm::Window;

std::byte* local_bytes(void* local) { return static_cast<std::byte*>(given("the local buffer", local)); }

}  // namespace

Sum sum_of(int type, const void* scale) {
  given("the scale", scale);
  switch (type) {
    case ARMCI_ACC_INT: return {detail::type_of<int>(), scale};
    case ARMCI_ACC_LNG: return {detail::type_of<long>(), scale};
    case ARMCI_ACC_FLT: return {detail::type_of<float>(), scale};
    case ARMCI_ACC_DBL: return {detail::type_of<double>(), scale};
    case ARMCI_ACC_CPL: return {detail::type_of<std::complex<float>>(), scale};
    case ARMCI_ACC_DCP: return {detail::type_of<std::complex<double>>(), scale};
    default: refuse("there is no type {}; use one of the ARMCI_ACC constants", type);
  }
}

void Transfers::keep(std::unique_ptr<Window::Request> request, int proc, armci_hdl_t* handle) const {
  if (request) pending_.add(std::move(request), proc, handle);
}

void Transfers::get(int proc, const void* remote, void* local, const Strides& strides, Ending ending) const {
  if (strides.is_empty()) return check_rank(proc, ranks_);
  const Place place = allocations_.find(proc, number_of(remote) + strides.lowest(), strides.extent());
  // The parts of a blocking get are under way together too.
  armci_hdl_t parts{};
  const bool waits = ending.blocks && strides.is_one_part();
  strides.for_each_part(place.offset_of(number_of(remote)), local_bytes(local), [&](const auto& rows, std::byte* out) {
    keep(place.window->get(place.member, rows, out, waits), proc, ending.blocks ? &parts : ending.handle);
  });
  pending_.wait(parts);
}

void Transfers::put(int proc, const void* remote, void* local, const Strides& strides,
                    const std::optional<Sum>& sum) const {
  if (strides.is_empty()) return check_rank(proc, ranks_);
  const Place place = allocations_.find(proc, number_of(remote) + strides.lowest(), strides.extent());
  if (sum) strides.check_elements(sum->type.size);
  strides.for_each_part(place.offset_of(number_of(remote)), local_bytes(local), [&](const auto& rows, std::byte* in) {
    place.window->put(place.member, rows, in, sum ? &*sum : nullptr);
  });
}

/// A batch is consecutive pieces of one size in one allocation.
void Transfers::for_each_batch(int proc, const armci_giov_t* vectors, int count, bool reads,
                               const std::optional<Sum>& sum, Batch visit) const {
  check_rank(proc, ranks_);
  check_count("the number of vectors", count);
  if (count > 0) given("the list of vectors", vectors);
  Place place;
  std::vector<Window::Piece> pieces;
  std::uint64_t bytes = 0;
  const auto flush = [&] {
    if (!pieces.empty()) visit(place, pieces, bytes);
    pieces.clear();
  };
  for (const armci_giov_t& vector : std::span(vectors, count)) {
    check_count("a vector's number of bytes", vector.bytes);
    check_count("a vector's number of pieces", vector.ptr_array_len);
    if (vector.bytes == 0 || vector.ptr_array_len == 0) continue;
    if (sum) Strides(vector.bytes).check_elements(sum->type.size);
    if (bytes != static_cast<std::uint64_t>(vector.bytes)) flush();
    bytes = vector.bytes;
    void** const from = given("a vector's list of sources", vector.src_ptr_array);
    void** const to = given("a vector's list of destinations", vector.dst_ptr_array);
    for (int i = 0; i < vector.ptr_array_len; ++i) {
      const std::uintptr_t remote = number_of(reads ? from[i] : to[i]);
      if (!place.holds(remote, bytes)) {
        flush();
        place = allocations_.find(proc, remote, bytes);
      }
      pieces.push_back({place.offset_of(remote), local_bytes(reads ? to[i] : from[i])});
    }
  }
  flush();
}

void Transfers::gather(int proc, const armci_giov_t* vectors, int count, Ending ending) const {
  armci_hdl_t batches{};
  for_each_batch(proc, vectors, count, true, {}, [&](const Place& place, auto pieces, std::uint64_t bytes) {
    keep(place.window->gather(place.member, pieces, bytes, false), proc, ending.blocks ? &batches : ending.handle);
  });
  pending_.wait(batches);
}

void Transfers::scatter(int proc, const armci_giov_t* vectors, int count, const std::optional<Sum>& sum) const {
  for_each_batch(proc, vectors, count, false, sum, [&](const Place& place, auto pieces, std::uint64_t bytes) {
    place.window->scatter(place.member, pieces, bytes, sum ? &*sum : nullptr);
  });
}

std::int64_t Transfers::atomic(int proc, const void* remote, std::size_t bytes, Window::Atomic action,
                               std::int64_t operand) const {
  const Place place = allocations_.find(proc, number_of(remote), bytes);
  if (number_of(remote) % bytes != 0)
    refuse("the address {} on rank {} is not aligned to its type's {} bytes", remote, proc, bytes);
  return place.window->atomic(place.member, place.offset_of(number_of(remote)), bytes, action, operand);
}

}  // namespace plenum::armci
