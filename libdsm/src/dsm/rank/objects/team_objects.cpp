#include "dsm/rank/objects/array_client.hpp"
#include "dsm/rank/objects/mutex_client.hpp"
#include "dsm/rank/objects/team.hpp"
#include "dsm/rank/objects/trays.hpp"
#include "dsm/rank/objects/variable_client.hpp"
#include "dsm/rank/objects/window_client.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace plenum::dsm {
namespace {

/// Each member maps the whole array, and a process has 2^47 bytes of addresses.
constexpr std::uint64_t largest_array_bytes = std::uint64_t{1} << 45;
constexpr std::uint64_t largest_element_bytes = std::uint64_t{1} << 30;

std::string call_text(ObjectKind kind, std::string_view name, detail::ArraySpec spec) {
  if (kind == ObjectKind::mutex) return fmt::format("mutex('{}')", name);
  if (kind == ObjectKind::variable) return fmt::format("variable<{}>('{}')", describe(spec.type), name);
  // Only a grid of shares makes an array differ between the languages.
  const bool is_fortran = spec.is_reversed && (spec.home == Home::tiled || !spec.cuts.empty());
  std::vector<std::vector<std::int64_t>> cuts;
  for (const auto& edges : spec.cuts) cuts.emplace_back(edges.begin(), edges.end());
  if (is_fortran) {
    std::reverse(spec.shape.begin(), spec.shape.begin() + spec.dimensions);
    std::reverse(spec.block.begin(), spec.block.begin() + spec.dimensions);
    std::ranges::reverse(cuts);
  }
  std::string layout;
  if (std::count(spec.block.begin(), spec.block.begin() + spec.dimensions, 0) < static_cast<int>(spec.dimensions)) {
    layout = ", block " + describe(spec.block, spec.dimensions);
  }
  constexpr std::array homes{"", ", Home::cyclic", ", Home::first", ", Home::tiled"};
  layout += homes.at(static_cast<std::size_t>(spec.home));
  if (!cuts.empty()) layout += fmt::format(", cuts {}", cuts);
  if (is_fortran) layout += ", in Fortran's order";
  return fmt::format("array<{}>('{}', shape {}{})", describe(spec.type), name, describe(spec.shape, spec.dimensions),
                     layout);
}

bool is_negative(std::size_t extent) { return static_cast<std::int64_t>(extent) < 0; }

bool is_too_large(const detail::ArraySpec& spec) {
  long double bytes = spec.type.size;
  for (const std::size_t extent : spec.shape) bytes *= extent;
  return bytes > largest_array_bytes || spec.type.size > largest_element_bytes;
}

}  // namespace

/// The first meeting checks that the members agree and hands out the id. The second ends when all have attached.
template <class Client>
std::shared_ptr<Client> Team::create(ObjectKind kind, std::string_view name, const detail::ArraySpec& spec,
                                     Bytes initial, bool is_internal) {
  const std::string text = call_text(kind, name.substr(0, longest_path), spec);
  const Turn turn(*session_);
  const ObjectId offered = rank_ == 0 ? turn.new_id() : 0;
  const Outcome& outcome = meet(text, std::as_bytes(std::span(&offered, rank_ == 0 ? 1 : 0)));
  check_path(name);
  if (std::ranges::any_of(spec.shape, is_negative) || std::ranges::any_of(spec.block, is_negative)) {
    misuse(text + ": an extent is negative");
  }
  if (kind == ObjectKind::array && is_too_large(spec)) {
    throw ResourceError(fmt::format("rank {}: {}: {} is larger than any memory: an array has at most 32 TiB",
                                    session_->self().rank, subject(), text));
  }
  if (const std::string problem = objection_to_cuts(spec, size()); !problem.empty())
    misuse(fmt::format("array '{}': {}", name, problem));
  const Descriptor object{unpacked<ObjectId>(outcome.values.at(0).bytes),
                          session_->stamp,
                          kind,
                          with_cuts(spec, size()),
                          prefix_ + std::string(name),
                          path_,
                          stretches_,
                          is_internal,
                          id_};

  auto attached = session_->line().call<message::Attached>(message::Attach{object, rank_, initial});
  std::shared_ptr<Client> client;
  if (attached.error.empty()) {
    try {
      client = client_for<Client>({session_, object, attached.offset, rank_});
    } catch (const ResourceError& error) {
      attached.error = error.what();
    }
  }
  try {
    agree_on(text, attached.error);
  } catch (const Error&) {
    session_->line().send(message::Cancel{object.id});
    throw;
  }
  // Whoever found a window would take it for an array, and keep copies of it.
  if (!is_internal && !std::is_same_v<Client, WindowClient>) session_->line().notify(message::Publish{object.id});
  return client;
}

std::shared_ptr<Trays> Team::create_trays() {
  return create<Trays>(ObjectKind::array, "", Trays::spec_for(size()), {}, true);
}

std::shared_ptr<WindowClient> Team::create_window(std::string_view name, const detail::ArraySpec& spec) {
  return create<WindowClient>(ObjectKind::array, name, spec, {});
}

std::shared_ptr<detail::ArrayCore> Team::array(std::string_view name, const detail::ArraySpec& spec) {
  const Turn turn(*session_);
  auto array = create<ArrayClient>(ObjectKind::array, name, spec, {});
  const std::scoped_lock lock(session_->latch());
  session_->teams[id_] = weak_from_this();
  array->set_team(shared_from_this());
  return array;
}

std::shared_ptr<detail::VariableCore> Team::variable(std::string_view name, const detail::Type& type, Bytes initial) {
  return create<VariableClient>(ObjectKind::variable, name, {.type = type}, initial);
}

std::shared_ptr<detail::MutexCore> Team::mutex(std::string_view name) {
  return create<MutexClient>(ObjectKind::mutex, name, {}, {});
}

}  // namespace plenum::dsm
