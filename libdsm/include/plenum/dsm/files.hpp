#pragma once

#include <plenum/dsm/group.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace plenum {

namespace detail {
struct DatasetCore {
  std::string name;
  std::variant<std::shared_ptr<ArrayCore>, std::shared_ptr<VariableCore>> object;
};
}  // namespace detail

/// An array or a variable, and its name in an HDF5 file, such as "grid" or "ocean/north/grid".
class Dataset {
 public:
  template <class T, std::size_t N>
  Dataset(std::string name, const Array<T, N>& array) : core_{std::move(name), detail::Access::core(array)} {}
  template <class T>
  Dataset(std::string name, const Variable<T>& variable) : core_{std::move(name), detail::Access::core(variable)} {}

 private:
  friend struct detail::Access;
  explicit Dataset(const std::shared_ptr<detail::DatasetCore>& core) : core_(std::move(*core)) {}

  detail::DatasetCore core_;
};

/// What a save does with the objects and attributes of an existing file that it does not name.
enum class Existing { keep, replace };

// These are collective, and barriers. The file is the one that the group's rank 0 sees. If one rank throws, all do.

/// Writes these datasets to `file`, with checksums. Whatever happens, it is the old file or the new, whole.
void save(const Group&, const std::string& file, const std::vector<Dataset>&, Existing = Existing::keep);

/// Fills arrays and variables from datasets of the same shape, converting numbers if each stays the same. A missing
/// dataset, another shape or a lossy conversion is a UsageError, and damage a ResourceError. Then no object has
/// changed.
void load(const Group&, const std::string& file, const std::vector<Dataset>&);

/// The extents of a dataset in a file; none for a single value.
std::vector<std::size_t> saved_shape(const Group&, const std::string& file, const std::string& dataset);

}  // namespace plenum
