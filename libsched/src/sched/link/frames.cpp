#include "sched/link/frames.hpp"

#include "base/wire_variant.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cctype>

namespace plenum::sched {
namespace {

/// It may end up on a terminal.
void make_harmless(std::string& text) {
  text.resize(std::min(text.size(), Ending::longest_reason));
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
}

void make_harmless(Frame& frame) {
  if (auto* ending = std::get_if<Ending>(&frame)) make_harmless(ending->reason);
  if (auto* answer = std::get_if<Briefed>(&frame)) make_harmless(answer->refusal);
}

}  // namespace

bool is_plain_name(std::string_view name) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-'; };
  return !name.empty() && name.size() <= 128 && std::ranges::all_of(name, plain);
}

std::string architecture() {
  utsname system{};
  uname(&system);
  return static_cast<const char*>(system.machine);
}

std::string build_name() { return fmt::format("Plenum {} on {}", PLENUM_SCHED_VERSION, architecture()); }

void Hello::check() const {
  base::require(is_plain_name(machine) && labels.size() <= most_labels && std::ranges::all_of(labels, is_plain_name),
                "a greeting has a name or a label that cannot be one");
}

void Rows::check() const {
  using trace::ObjectType;
  constexpr std::int64_t longest = std::int64_t{1} << 56, most_tasks = std::int64_t{1} << 48;
  for (const Row& row : rows) {
    base::require(row.subject < subjects.size() && row.kind < trace::kind_count, "an event is of no known kind");
    const auto type = static_cast<ObjectType>(subjects[row.subject].type);
    const auto kind = static_cast<trace::Kind>(row.kind);
    const bool fits = trace::is_access(kind)
                          ? type == ObjectType::array || type == ObjectType::variable
                          : type == ObjectType::pool && (kind == trace::Kind::chunk || kind == trace::Kind::pool_wait);
    base::require(fits && row.count > 0 && row.age >= 0 && row.age < longest && row.duration >= 0 &&
                      row.duration < longest && row.task >= trace::no_task && row.task < most_tasks,
                  "an event cannot have happened");
  }
}

base::Buffer encode_frame(Frame frame) {
  make_harmless(frame);
  base::Buffer body;
  base::pack_variant(body, frame);
  return body;
}

Frame decode_frame(base::Bytes body) {
  Frame frame = base::unpack_variant<Frame>(body);
  base::require(body.empty(), "a frame is longer than its contents");
  make_harmless(frame);
  return frame;
}

Hello read_hello(base::Bytes body) {
  base::require(base::unpacked<std::uint8_t>(body) == 0, "the first frame is no greeting");
  if (const auto version = base::unpacked<std::uint32_t>(body.subspan(1)); version != protocol_version) {
    throw base::Corrupt(fmt::format("the worker speaks protocol {}, and the job, with {}, speaks {}; use that release",
                                    version, build_name(), protocol_version));
  }
  return std::get<Hello>(decode_frame(body));
}

Frame read_from_worker(base::Bytes body) {
  Frame frame = decode_frame(body);
  base::require(!std::holds_alternative<Hello>(frame), "a greeting has come twice");
  base::require(frame.index() < Frame(Welcome{}).index(), "a frame is one that only a server may send");
  return frame;
}

void FrameReader::add(base::Bytes bytes) {
  buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken_, 0)));
  buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
}

std::optional<base::Bytes> FrameReader::next() {
  base::Bytes rest = base::Bytes(buffer_).subspan(taken_);
  std::uint32_t length = 0;
  if (rest.size() < sizeof length) return std::nullopt;
  base::unpack(rest, length);
  base::require(length > 0 && length <= largest_frame, "a frame is too long, or empty");
  if (rest.size() < length) return std::nullopt;
  taken_ += sizeof length + length;
  return rest.first(length);
}

void append_frame(base::Buffer& stream, base::Bytes body) {
  base::pack(stream, static_cast<std::uint32_t>(body.size()));
  stream.append(body);
}

}  // namespace plenum::sched
