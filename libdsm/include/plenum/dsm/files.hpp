#pragma once

#include <plenum/dsm/group.hpp>

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace plenum {

namespace detail {
struct Attribute {
  std::string name;
  std::optional<Type> type;  ///< none for a text
  std::string value;         ///< the text, or the number's bytes
};

/// An integer of any type, in a list of any length.
struct AnyIndex {
  constexpr AnyIndex(std::integral auto index) : value(static_cast<std::size_t>(index)) {}
  constexpr operator std::size_t() const { return value; }
  std::size_t value;
};

struct DatasetCore {
  std::string name;
  std::variant<std::shared_ptr<ArrayCore>, std::shared_ptr<VariableCore>> object;
  std::optional<Bounds> box{};  ///< of a patch
  std::optional<std::vector<std::size_t>> corner{};
  std::vector<Attribute> attributes{};  ///< of two with one name, the later counts
};
}  // namespace detail

/// An array, a patch or a variable, and its name in an HDF5 file, such as "grid" or "ocean/north/grid".
class Dataset {
 public:
  template <class T, std::size_t N>
  Dataset(std::string name, const Array<T, N>& array) : core_{std::move(name), detail::Access::core(array)} {}
  template <class T, std::size_t N>
  Dataset(std::string name, const Patch<T, N>& patch)
      : core_{std::move(name), detail::Access::core(patch.array()), detail::bounds_of<N>(patch.box())} {}
  template <class T>
  Dataset(std::string name, const Variable<T>& variable) : core_{std::move(name), detail::Access::core(variable)} {}

  /// The same, but it loads from this corner of a larger dataset. The corner has an index for each of the dataset's
  /// dimensions, whose last ones are the object's. A save refuses it.
  [[nodiscard]] Dataset at(std::vector<std::size_t> corner) const {
    Dataset result = *this;
    result.core_.corner = std::move(corner);
    return result;
  }
  [[nodiscard]] Dataset at(std::initializer_list<detail::AnyIndex> corner) const {
    return at(std::vector<std::size_t>(corner.begin(), corner.end()));
  }

  /// The same, but a save also gives it this attribute: a text in UTF-8, or a number, which keeps its type.
  [[nodiscard]] Dataset attribute(std::string name, std::string text) const {
    return with({std::move(name), std::nullopt, std::move(text)});
  }
  template <class T>
  requires detail::is_combinable<T>
  [[nodiscard]] Dataset attribute(std::string name, T number) const {
    return with({std::move(name), detail::type_of<T>(), {reinterpret_cast<const char*>(&number), sizeof number}});
  }

 private:
  friend struct detail::Access;
  explicit Dataset(const std::shared_ptr<detail::DatasetCore>& core) : core_(std::move(*core)) {}

  Dataset with(detail::Attribute attribute) const {
    Dataset result = *this;
    result.core_.attributes.push_back(std::move(attribute));
    return result;
  }

  detail::DatasetCore core_;
};

/// What a save does with the objects and attributes of an existing file that it does not name.
enum class Existing { keep, replace };

// These are collective, and barriers. The file is the one that the group's rank 0 sees. If one rank throws, all do.

/// Writes these datasets to `file`, with checksums. Whatever happens, it is the old file or the new, whole.
void save(const Group&, const std::string& file, const std::vector<Dataset>&, Existing = Existing::keep);

/// Fills arrays, patches and variables from datasets of the same shape, or from corners of larger ones, converting
/// numbers if each stays the same. A missing dataset, a shape that does not fit or a lossy conversion is a UsageError,
/// and damage a ResourceError. Then no object has changed.
void load(const Group&, const std::string& file, const std::vector<Dataset>&);

/// The extents of a dataset in a file; none for a single value.
std::vector<std::size_t> saved_shape(const Group&, const std::string& file, const std::string& dataset);

}  // namespace plenum
