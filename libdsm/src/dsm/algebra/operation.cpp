#include "dsm/algebra/operation.hpp"

#include "dsm/array/numbers.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm::algebra {
namespace {

Team& team_of(const Operand& owner, std::string_view call) {
  if (Team* team = owner.array.team()) return *team;
  const Region& region = owner.array.region();
  region.session().misuse(
      describe(region.descriptor()),
      fmt::format("{} is collective over its group, {}", call,
                  region.is_member() ? "which this rank has left; keep the Group, or a handle to one of its arrays"
                                     : "of which this rank is no member; let the members call it"));
}

/// Other values may have padding, which the members need not agree on.
std::span<const void* const> numbers_of(const Operation::Arguments& arguments, const detail::Type& type) {
  return std::span(arguments.numbers).first(type.scalar < detail::Scalar::plain ? arguments.numbers.size() : 0);
}

std::uint64_t signature_of(std::string_view name, const Operation::Arguments& arguments, const detail::Type& type) {
  std::uint64_t signature = detail::hash(name);
  const auto mix = [&](std::uint64_t word) { signature = std::rotl((signature ^ word) * 0x9e3779b97f4a7c15, 29); };
  mix(detail::hash(arguments.manner));
  for (const Operand* operand : arguments.operands) {
    mix(operand->array.descriptor().id);
    mix(operand->is_reversed ? 1 : 0);
    for (std::size_t d = 0; d < operand->array.dimensions; ++d) {
      mix(operand->box.begin[d]);
      mix(operand->box.end[d]);
    }
  }
  for (const void* number : numbers_of(arguments, type))
    mix(detail::hash({static_cast<const char*>(number), type.size}));
  return signature;
}

/// An array's id tells it from an earlier one of the same name.
std::string text_of(std::string_view name, const Operation::Arguments& arguments, const detail::Type& type) {
  std::string text(name);
  const char* separator = "(";
  for (const Operand* operand : arguments.operands)
    text += fmt::format("{}{} #{}", std::exchange(separator, ", "), operand->name(), operand->array.descriptor().id);
  separator = ") with ";
  for (const void* number : numbers_of(arguments, type))
    text += std::exchange(separator, " and ") + describe_number(type, number);
  if (!arguments.manner.empty()) text += std::exchange(separator, " and ") + arguments.manner;
  return *separator == ')' ? text + ')' : text;
}

}  // namespace

Operation::Operation(std::string_view name, const Operand& owner, const Arguments& arguments)
    : name_(name), turn_(owner.array.region().session()), team_(team_of(owner, name)) {
  team_.synchronise(
      {signature_of(name, arguments, owner.type()), [&] { return text_of(name, arguments, owner.type()); }});
  for (const Operand* operand : arguments.operands) check(*operand, owner);
}

void Operation::refuse(std::string_view problem) const { team_.misuse(fmt::format("{}: {}", name_, problem)); }

void Operation::check(const Operand& operand, const Operand& owner) const {
  if (&operand.array.region().session() != &team_.session())
    refuse(fmt::format("{} and {} belong to different runtimes", operand.name(), owner.name()));
  if (!is_in_bounds(operand.box, operand.array.shape)) {
    const bool is_backward = !std::ranges::equal(operand.box.begin, operand.box.end, [](std::size_t a, std::size_t b) {
      return static_cast<std::int64_t>(a) <= static_cast<std::int64_t>(b);
    });
    refuse(fmt::format("{} {}", operand.name(),
                       is_backward ? "ends before it begins; a Range is {begin, end}, not {begin, count}"
                                   : "is out of bounds for its shape " + operand.describe_point(operand.array.shape)));
  }
  if (operand.type().scalar != owner.type().scalar || operand.type().size != owner.type().size) {
    refuse(fmt::format("{} holds {}, but {} holds {}; give them one type", operand.name(), describe(operand.type()),
                       owner.name(), describe(owner.type())));
  }
}

void Operation::need_numbers(const Operand& operand) const {
  if (!is_arithmetic(operand.type()))
    refuse(fmt::format("{} holds {}, but this needs numbers", operand.name(), describe(operand.type())));
}

void Operation::need_matrix(const Operand& operand) const {
  if (operand.array.dimensions != 2) refuse(operand.description() + " must have two dimensions");
}

void Operation::need_same_shape(const Operand& a, const Operand& b) const {
  if (a.array.dimensions != b.array.dimensions || a.extents != b.extents)
    refuse(fmt::format("{} does not fit {}; give them one shape", a.description(), b.description()));
}

void Operation::need_apart(const Operand& input, const Operand& output) const {
  if (&input.array == &output.array && overlap(input.box, output.box))
    refuse(fmt::format("the output, {}, overlaps an input, {}; write to another place", output.name(), input.name()));
}

void Operation::run(detail::FunctionRef<void()> work) const {
  gather([&] {
    work();
    return Bytes();
  });
}

/// A failure goes as a text that is longer than any value.
const Outcome& Operation::gather(detail::FunctionRef<Bytes()> work) const {
  std::string failure;
  Bytes value;
  try {
    value = work();
  } catch (const RankLost&) {
    throw;
  } catch (const std::exception& error) {
    failure = fmt::format("{} failed on the group's rank {}, and may have written a part: {}", name_, team_.rank(),
                          error.what());
    value = std::as_bytes(std::span(failure));
  }
  constexpr std::uint64_t signature = detail::hash("the end of a call on whole arrays");
  const Outcome& outcome = team_.synchronise({signature, [this] { return std::string(name_); }, value});
  for (const Outcome::Value& part : outcome.values) {
    if (part.bytes.size() > most_value_bytes)
      throw ResourceError(std::string(reinterpret_cast<const char*>(part.bytes.data()), part.bytes.size()));
  }
  return outcome;
}

}  // namespace plenum::dsm::algebra
