#include "dsm/files/numbers.hpp"

#include "dsm/files/encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

namespace plenum::dsm::files {
namespace {

using detail::Scalar;

static_assert(std::numeric_limits<long double>::digits >= 64);

template <class Part, int parts>
const std::byte* widen(const std::byte* in, std::span<Wide> out) {
  for (Wide& wide : out) {
    std::array<Part, 2> value{};
    std::memcpy(value.data(), in, parts * sizeof(Part));
    wide = {static_cast<long double>(value[0]), static_cast<long double>(value[1])};
    in += parts * sizeof(Part);
  }
  return in;
}

template <class Part>
bool narrow_part(long double wide, Part& out) {
  using Limits = std::numeric_limits<Part>;
  const bool special = Limits::has_infinity && !std::isfinite(wide);
  if (!special && !(wide >= Limits::lowest() && wide <= Limits::max())) return false;
  out = static_cast<Part>(wide);
  return special || out == wide;
}

template <class Part, int parts>
std::size_t narrow(std::span<const Wide> in, std::byte*& out) {
  for (std::size_t i = 0; i < in.size(); ++i) {
    std::array<Part, 2> value{};
    const bool fits = parts == 2 ? narrow_part(in[i].imaginary, value[1]) : in[i].imaginary == 0;
    if (!fits || !narrow_part(in[i].real, value[0])) return i;
    std::memcpy(out, value.data(), parts * sizeof(Part));
    out += parts * sizeof(Part);
  }
  return in.size();
}

template <class Part, int parts = 1>
constexpr NumberKind number_kind{
    widen<Part, parts>,     narrow<Part, parts>,     std::numeric_limits<Part>::digits, parts,
    std::is_signed_v<Part>, std::is_integral_v<Part>};

std::string spell(long double part, const char* sign) {
  const auto brief = static_cast<double>(part);
  const bool is_double = brief == part || std::isnan(part);
  return (std::signbit(part) ? "" : sign) + (is_double ? fmt::format("{}", brief) : fmt::format("{:.21g}", part));
}

std::string spell(const Wide& number, const NumberKind& kind) {
  if (kind.is_integer && number.real == std::floor(number.real)) return fmt::format("{:.0f}", number.real);
  return spell(number.real, "") + (kind.parts == 2 ? spell(number.imaginary, "+") + 'i' : "");
}

}  // namespace

const NumberKind* kind_of_number(const detail::Type& type) {
  static constexpr std::array kinds{
      &number_kind<std::int8_t>,  &number_kind<std::int16_t>,  &number_kind<std::int32_t>,  &number_kind<std::int64_t>,
      &number_kind<std::uint8_t>, &number_kind<std::uint16_t>, &number_kind<std::uint32_t>, &number_kind<std::uint64_t>,
      &number_kind<float>,        &number_kind<double>,        &number_kind<float, 2>,      &number_kind<double, 2>,
      &number_kind<bool>};
  if (type.scalar < Scalar::plain) return kinds.at(static_cast<std::size_t>(type.scalar));
  if (type.name == detail::type_of<long double>().name) return &number_kind<long double>;
  if (type.name == detail::type_of<std::complex<long double>>().name) return &number_kind<long double, 2>;
  return nullptr;
}

bool always_fits(const NumberKind& from, const NumberKind& to) {
  return from.digits <= to.digits && from.parts <= to.parts && (to.is_signed || !from.is_signed) &&
         (from.is_integer || !to.is_integer);
}

std::optional<Misfit> convert(const NumberKind& from, const std::byte* in, const Encoding& encoding,
                              const NumberKind& to, std::byte* out, std::size_t count) {
  std::array<Wide, 256> room{};
  for (std::size_t done = 0; done < count; done += room.size()) {
    const std::span batch(room.data(), std::min(room.size(), count - done));
    in = from.widen(in, batch);
    encoding.decode(batch);
    const std::size_t fitted = to.narrow(batch, out);
    if (fitted < batch.size()) return Misfit{done + fitted, spell(batch[fitted], from)};
  }
  return std::nullopt;
}

}  // namespace plenum::dsm::files
