#include "dsm/port/window.hpp"

#include "dsm/port/window_writer.hpp"
#include "dsm/rank/objects/team.hpp"
#include "dsm/rank/region/exact_reads.hpp"

namespace plenum::dsm {
namespace {

/// Each share starts a cache line, and has at least one, since an array's cuts must rise.
constexpr std::uint64_t share_alignment = 64;

Slab slab_of(const Window::Rows& rows) {
  return {rows.offset,
          {rows.counts[2], rows.counts[1], rows.counts[0], rows.bytes},
          {rows.strides[2], rows.strides[1], rows.strides[0], 1}};
}

Coordinates local_strides_of(const Window::Rows& rows) {
  return {rows.local_strides[2], rows.local_strides[1], rows.local_strides[0], 1};
}

Hull hull_of(std::span<const Window::Piece> pieces, std::uint64_t bytes_each) {
  Hull hull;
  for (const Window::Piece& piece : pieces) hull.add(piece.offset, bytes_each);
  return hull;
}

template <class Item>
class ReadUnderWay final : public Window::Request {
 public:
  explicit ReadUnderWay(const WindowClient& window) : window_(window) {}

  ExactReads<Item>& reads() { return reads_; }

  bool is_done() override {
    const std::scoped_lock lock(latch_);
    return is_done_ = is_done_ || reads_.poll();
  }
  void wait() override {
    const std::scoped_lock lock(latch_);
    if (is_done_) return;
    const TracedState waiting(session_.recorder(), trace::State::access);
    reads_.finish();
    is_done_ = true;
    session_.recorder().since(waiting.started.time_ns, trace::Kind::fence, window_.handle());
  }

 private:
  const WindowClient& window_;
  Session& session_ = window_.region().session();
  Latch latch_{session_.link()};
  bool is_done_ = false;  // the window may have gone since
  ExactReads<Item> reads_{session_.line(), window_.descriptor()};
};

/// add(reads) names what to read. All of it is asked for before this returns, so that no later write overtakes it. So a
/// long read always waits here for all but its last part, which bounds the servers' buffers.
template <class Item, class F>
std::unique_ptr<Window::Request> read_at_home(const WindowAccess& access, bool waits, F add) {
  std::unique_ptr<ReadUnderWay<Item>> request;
  access.trace([&] {
    if (waits) {
      ExactReads<Item> reads(access.session().line(), access.window.descriptor());
      add(reads);
      return reads.finish();
    }
    request = std::make_unique<ReadUnderWay<Item>>(access.window);
    add(request->reads());
    request->reads().start();
  });
  return request;
}

}  // namespace

Window::Window(const Group& group, std::string_view name, std::uint64_t bytes) {
  constexpr std::uint64_t beyond_memory = std::uint64_t{1} << 62;
  const auto team = std::static_pointer_cast<Team>(detail::Access::core(group));
  Buffer offer;
  pack(offer, std::min(bytes, beyond_memory));
  if (team->rank() == 0) offer.append(std::as_bytes(std::span(name)));
  const std::vector<Buffer> offers = team->allgather("an allocation", offer);

  std::vector<std::size_t> cuts;
  std::uint64_t end = 0;
  for (int member = 0; member < team->size(); ++member) {
    if (member > 0) cuts.push_back(end);
    const auto size = unpacked<std::uint64_t>(offers[member]);
    shares_.push_back({{end, end + size}, team->session().job().seats[team->members()[member]].domain});
    end = std::min(end + round_up(std::max<std::uint64_t>(size, 1), share_alignment), beyond_memory);
  }
  const Bytes chosen = Bytes(offers.front()).subspan(sizeof bytes);
  client_ = team->create_window({reinterpret_cast<const char*>(chosen.data()), chosen.size()},
                                {.type = detail::type_of<std::uint8_t>(),
                                 .shape = {end, 1, 1, 1},
                                 .block = {end, 1, 1, 1},
                                 .home = Home::tiled,
                                 .cuts = {cuts}});
  base_ = client_->region().element(0);
}

Window::~Window() = default;

ObjectId Window::id() const { return client_->descriptor().id; }

std::unique_ptr<Window::Request> Window::get(int member, const Rows& rows, std::byte* out, bool waits) {
  const Region& region = client_->region();
  const Slab slab = slab_of(rows);
  const Destination destination{out, local_strides_of(rows)};
  const WindowAccess access{*client_, trace::Kind::get, shares_[member].home, slab.hull(), slab.count()};
  if (!access.is_local())
    return read_at_home<Slab>(access, waits, [&](auto& reads) { reads.add(access.home, slab, destination); });
  access.trace([&] { copy_box(region.type(), slab.extents, destination, region.elements().in(slab)); });
  return nullptr;
}

std::unique_ptr<Window::Request> Window::gather(int member, std::span<const Piece> pieces, std::uint64_t bytes_each,
                                                bool waits) {
  const WindowAccess access{*client_, trace::Kind::gather, shares_[member].home, hull_of(pieces, bytes_each),
                            pieces.size() * bytes_each};
  if (!access.is_local()) {
    return read_at_home<Run>(access, waits, [&](auto& reads) {
      for (const Piece& piece : pieces) reads.add(access.home, Run{piece.offset, bytes_each}, piece.local);
    });
  }
  access.trace([&] {
    for (const Piece& piece : pieces) copy_element(piece.local, base_ + piece.offset, bytes_each);
  });
  return nullptr;
}

void Window::put(int member, const Rows& rows, const std::byte* values, const Sum* sum) {
  const Slab slab = slab_of(rows);
  const WindowAccess access{*client_, sum != nullptr ? trace::Kind::accumulate : trace::Kind::put, shares_[member].home,
                            slab.hull(), slab.count()};
  access.trace([&] {
    WindowWriter writer(access, sum);
    for_each_plane(slab.extents, slab.strides, local_strides_of(rows),
                   [&](std::uint64_t to, std::uint64_t from, const Plane& plane) {
                     writer.write(slab.offset + to, values + from, plane);
                   });
    writer.flush();
  });
}

void Window::scatter(int member, std::span<const Piece> pieces, std::uint64_t bytes_each, const Sum* sum) {
  const WindowAccess access{*client_, trace::Kind::scatter, shares_[member].home, hull_of(pieces, bytes_each),
                            pieces.size() * bytes_each};
  access.trace([&] {
    WindowWriter writer(access, sum);
    for (const Piece& piece : pieces) writer.write(piece.offset, piece.local, {1, bytes_each});
    writer.flush();
  });
}

std::int64_t Window::atomic(int member, std::uint64_t offset, std::size_t bytes, Atomic kind, std::int64_t operand,
                            std::int64_t expected) {
  const WordOp op{offset, static_cast<std::uint64_t>(operand), static_cast<std::uint64_t>(expected),
                  static_cast<std::uint8_t>(bytes), kind};
  const WindowAccess access{*client_, trace::Kind::atomic, shares_[member].home, {offset, offset + bytes}, bytes};
  Session& session = access.session();
  std::uint64_t old = 0;
  access.trace([&] {
    old = access.is_local() ? op.apply_to(client_->region().elements())
                            : session.line().call<message::AtomicReply>(message::WordAtomic{id(), access.home, op}).old;
  });
  if (access.is_local() && kind == Atomic::swap) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    session.link().wake_ranks();
  }
  return bytes == 4 ? static_cast<std::int32_t>(old) : static_cast<std::int64_t>(old);
}

}  // namespace plenum::dsm
