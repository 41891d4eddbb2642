#include "dsm/files/encoding.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace plenum::dsm::files {
namespace {

constexpr int float_digits = std::numeric_limits<float>::digits, double_digits = std::numeric_limits<double>::digits;
constexpr int exact_digits = std::numeric_limits<long double>::digits;

template <class T, class Operation>
void compute_as(std::span<Wide> numbers, long double operand, Operation operation) {
  for (Wide& number : numbers) number.real = operation(static_cast<T>(number.real), static_cast<T>(operand));
}

template <class Operation>
void compute(std::span<Wide> numbers, long double operand, int digits, Operation operation) {
  if (digits == float_digits) return compute_as<float>(numbers, operand, operation);
  if (digits == double_digits) return compute_as<double>(numbers, operand, operation);
  compute_as<long double>(numbers, operand, operation);
}

}  // namespace

Encoding::Encoding(hid_t dataset, const std::string& name, const NumberKind& stored, const NumberKind& wanted) {
  if (stored.parts == 2 || (&stored == &wanted && stored.is_integer)) return;
  const std::string is_unsigned = text_attribute(dataset, "_Unsigned");
  if (stored.is_integer && stored.is_signed && (is_unsigned == "true" || is_unsigned == "True")) {
    wrap_ = std::ldexp(1.0L, stored.digits + 1);
  }

  // As in NumPy, reals keep their type, and integers take the attribute's if it holds them all.
  int digits = stored.is_integer ? 0 : stored.digits;
  const auto step = [&](const char* attribute, long double neutral) -> std::optional<Step> {
    if (!has_attribute(dataset, attribute)) return std::nullopt;
    const Numbers numbers = number_attribute(dataset, attribute);
    if (numbers.values.size() != 1) {
      throw UsageError(fmt::format("the {} of dataset '{}' is not one number; mend or remove it", attribute, name));
    }
    if (digits == 0 && numbers.are_real) {
      digits = numbers.bytes_each <= sizeof(float) && stored.digits <= float_digits ? float_digits : double_digits;
    }
    if (numbers.values[0] == neutral) return std::nullopt;
    return Step{numbers.values[0], digits == 0 ? exact_digits : digits};
  };
  scale_ = step("scale_factor", 1);
  offset_ = step("add_offset", 0);
  // An integer has no NaN, so it takes the number that marks a gap, unless that would pass for an unpacked value.
  if (!wanted.is_integer || scale_ || offset_) learn_mask(dataset, stored);
}

void Encoding::learn_mask(hid_t dataset, const NumberKind& stored) {
  // An attribute counts only if the stored type holds its values.
  const auto values_of = [&](const char* attribute) {
    std::vector<long double> values = number_attribute(dataset, attribute).values;
    for (long double& value : values) {
      const Wide wide{value, 0};
      std::array<std::byte, sizeof wide> room{};
      std::byte* out = room.data();
      if (stored.narrow({&wide, 1}, out) == 0) return std::vector<long double>();
      if (value < 0) value += wrap_;
    }
    return values;
  };
  for (const char* attribute : {"_FillValue", "missing_value"}) {
    std::ranges::copy_if(values_of(attribute), std::back_inserter(missing_), [](auto x) { return !std::isnan(x); });
  }
  if (const auto range = values_of("valid_range"); range.size() == 2) {
    least_ = range[0];
    greatest_ = range[1];
    return;
  }
  if (const auto least = values_of("valid_min"); least.size() == 1) least_ = least[0];
  if (const auto greatest = values_of("valid_max"); greatest.size() == 1) greatest_ = greatest[0];
}

void Encoding::decode(std::span<Wide> numbers) const {
  if (!changes_values()) return;
  for (Wide& number : numbers) {
    long double& value = number.real;
    if (value < 0) value += wrap_;
    if (value < least_ || value > greatest_ || std::ranges::count(missing_, value) > 0) value = std::nanl("");
  }
  if (scale_) compute(numbers, scale_->operand, scale_->digits, std::multiplies());
  if (offset_) compute(numbers, offset_->operand, offset_->digits, std::plus());
}

}  // namespace plenum::dsm::files
