#pragma once

#include "dsm/files/attributes.hpp"
#include "dsm/files/numbers.hpp"

#include <array>
#include <limits>
#include <string_view>

namespace plenum::dsm::files {

/// The attributes that say what a dataset's stored values stand for.
inline constexpr std::array<std::string_view, 8> encoding_attributes{
    "scale_factor", "add_offset", "_Unsigned", "_FillValue", "missing_value", "valid_min", "valid_max", "valid_range"};

/// How netCDF's conventions turn stored numbers into the ones that are meant, as its Python module applies them.
class Encoding {
 public:
  /// Changes nothing.
  Encoding() = default;
  /// For a dataset on its way into numbers of the `wanted` kind. Throws UsageError if its attributes make no sense.
  Encoding(hid_t dataset, const std::string& name, const NumberKind& stored, const NumberKind& wanted);

  bool changes_values() const { return wrap_ != 0 || masks() || scale_ || offset_; }
  void decode(std::span<Wide>) const;

 private:
  static constexpr long double infinity = std::numeric_limits<long double>::infinity();
  /// A factor or a term, and the digits of the type in which it is applied.
  struct Step {
    long double operand;
    int digits;
  };

  bool masks() const { return !missing_.empty() || least_ != -infinity || greatest_ != infinity; }
  void learn_mask(hid_t dataset, const NumberKind& stored);

  long double wrap_ = 0;  // added to a negative number to make it unsigned
  std::vector<long double> missing_;
  long double least_ = -infinity, greatest_ = infinity;
  std::optional<Step> scale_, offset_;
};

}  // namespace plenum::dsm::files
