#include "armci/reductions.hpp"

#include "armci/refuse.hpp"

#include <cstring>

namespace plenum::armci {
namespace {

/// Calls visit(T{}, the MPI type).
template <class F>
void with_type(int type, F visit) {
  switch (type) {
    case ARMCI_INT: return visit(0, MPI_INT);
    case ARMCI_LONG: return visit(0L, MPI_LONG);
    case ARMCI_LONG_LONG: return visit(0LL, MPI_LONG_LONG);
    case ARMCI_FLOAT: return visit(0.0F, MPI_FLOAT);
    case ARMCI_DOUBLE: return visit(0.0, MPI_DOUBLE);
    default: refuse("there is no type {}; use ARMCI_INT, _LONG, _LONG_LONG, _FLOAT or _DOUBLE", type);
  }
}

/// An operation is one of Plenum's, on values that may have been prepared for it.
struct Reduction {
  enum Operand : std::uint8_t { value, magnitude, truth };
  std::string_view name;
  Op op;
  Operand operand = value;
  bool needs_integers = false;
};

constexpr std::array<Reduction, 11> known_reductions{{
    {"+", Op::sum},
    {"min", Op::min},
    {"max", Op::max},
    {"absmin", Op::min, Reduction::magnitude},
    {"absmax", Op::max, Reduction::magnitude},
    {"&&", Op::min, Reduction::truth, true},
    {"||", Op::max, Reduction::truth, true},
    {"&", Op::bit_and, Reduction::value, true},
    {"and", Op::bit_and, Reduction::value, true},
    {"|", Op::bit_or, Reduction::value, true},
    {"or", Op::bit_or, Reduction::value, true},
}};

/// Fortran's words have no end mark, and so may run on into anything.
template <class T>
const Reduction& reduction_for(std::string_view op) {
  for (const Reduction& reduction : known_reductions) {
    if (!op.starts_with(reduction.name)) continue;
    if (reduction.needs_integers && !std::is_integral_v<T>) refuse("the operation '{}' is for integers", op);
    return reduction;
  }
  refuse("there is no operation '{}'; use +, *, min, max, absmin, absmax, &&, ||, & or |", op);
}

std::string_view word_at(const char* op) {
  constexpr std::size_t longest_shown = 16;
  return {op, strnlen(given("the operation", op), longest_shown)};
}

}  // namespace

void reduce(const Party& party, void* data, int count, const char* op, int type) {
  check_count("the number of values", count);
  if (count > 0) given("the list of values", data);
  const std::string_view word = word_at(op);
  with_type(type, [&]<class T>(T, MPI_Datatype mpi_type) {
    if (word.starts_with('*')) {
      party.group().barrier();  // which finds a member that is in another call, where MPI would hang
      MPI_Allreduce(MPI_IN_PLACE, data, count, mpi_type, MPI_PROD, party.comm());
      return;
    }
    const Reduction& reduction = reduction_for<T>(word);
    const std::span values(static_cast<T*>(data), count);
    if (reduction.operand != Reduction::value) {
      for (T& value : values) value = reduction.operand == Reduction::truth ? T(value != 0) : std::abs(value);
    }
    party.group().allreduce(values, reduction.op);
  });
}

void select(const Party& party, void* record, int bytes, const char* op, int type, bool contributes) {
  const std::string_view word = word_at(op);
  const bool wants_least = word.starts_with("min");
  if (!wants_least && !word.starts_with("max")) refuse("there is no operation '{}'; use min or max", word);
  with_type(type, [&]<class T>(T, MPI_Datatype) {
    if (bytes < static_cast<int>(sizeof(T)))
      refuse("a record of {} bytes has no room for its key of {}", bytes, sizeof(T));
    const Bytes own(static_cast<const std::byte*>(given("the record", record)), contributes ? bytes : 0);
    std::optional<T> best;
    const std::string call = fmt::format("armci_msg_sel({} of {} bytes)", word.substr(0, 3), bytes);
    for (const Buffer& offer : dsm::Member(party.group()).allgather(call, own)) {
      if (offer.empty()) continue;
      T key;
      std::memcpy(&key, offer.data(), sizeof key);
      if (best && !(wants_least ? key < *best : key > *best)) continue;
      best = key;
      std::memcpy(record, offer.data(), bytes);
    }
  });
}

}  // namespace plenum::armci
