#include "harbour.hpp"

namespace plenum::sched {
namespace {

constexpr std::array fuzzed_kinds{RunKind::for_each, RunKind::map, RunKind::reduce, RunKind::explore};

template <class M>
Buffer from_session(const M& message) {
  Buffer stream;
  dsm::seal(stream, message, {.request = 1});
  return stream;
}

}  // namespace

class Harbour::Board final : public Switchboard {
 public:
  explicit Board(Harbour& harbour) : harbour_(harbour) {}

  std::vector<News> take_news() override { return std::exchange(harbour_.news_, {}); }
  void survey(const std::string&) override {}
  int hire(const std::string&, const Hiring&) override { throw std::logic_error("no worker was asked for"); }
  void brief(int, const std::string&, const Plugin&) override {}
  void hang_up(int, Ending ending) override { harbour_.dismissal = ending.reason.empty() ? "left" : ending.reason; }
  void send(int, std::vector<Buffer> bodies) override {
    for (const Buffer& body : bodies) {
      const Frame frame = decode_frame(body);
      if (const auto* stream = std::get_if<Stream>(&frame)) harbour_.hear(guest, stream->bytes);
    }
  }

 private:
  Harbour& harbour_;
};

Harbour::Harbour(RunKind kind) : kind_(kind) {
  server_.add_service(dsm::ServiceId::extension, [this](dsm::ServiceHost& host) {
    return std::make_unique<Station>(host, Limits{},
                                     std::make_unique<Gate>(host, std::make_unique<Board>(*this), [](const auto&) {}));
  });
  const Blob zero(8);
  dsm::Descriptor cells{.id = array, .spec = {.type = detail::type_of<double>(), .shape = {8, 1, 1, 1}}, .path = "a"};
  dsm::Descriptor count{variable, 0, dsm::ObjectKind::variable, {.type = detail::type_of<std::int64_t>()}, "v"};
  cells.spec.dimensions = count.spec.dimensions = 1;
  cells.spec.block = {4, 1, 1, 1};
  for (dsm::Descriptor object : {cells, count}) {
    object.stretches = {{1, 0}};
    tell(from_session(dsm::message::Attach{object, 0, zero}));
    tell(from_session(dsm::message::Publish{object.id}));
  }
  Join join{.members = {{0, 1}}, .spec = {.kind = kind, .tasks = tasks, .value_size = 8, .job = "job"}};
  join.spec.settings.policy = Policy::self;
  join.spec.settings.min_chunk = 2;
  if (kind == RunKind::explore) join.roots = Blob(8 * tasks);
  tell(sealed(join));
}

Buffer Harbour::sealed(const ToBroker& message, Bytes writes) {
  Buffer bytes;
  write(bytes, message);
  bytes.append(writes);
  return from_session(dsm::message::ForService{dsm::ServiceId::extension, bytes});
}

Buffer Harbour::greeting() {
  Buffer bytes;
  add_frame(bytes, Hello{.machine = "far", .labels = {"gpu"}});
  add_frame(bytes, Stream{sealed(Available{})});
  add_frame(bytes, Briefed{});
  add_frame(bytes, Stream{sealed(Report{.wants_more = true})});
  return bytes;
}

Buffer Harbour::conversation(RunKind kind) {
  using namespace dsm::message;
  Harbour harbour(kind);
  Buffer bytes = greeting(), ops, log;
  harbour.receive(bytes);
  const auto say = [&](const Buffer& stream) { add_frame(bytes, Stream{stream}); };
  const Blob values(32);
  const dsm::Slab slab{2, {4, 1, 1, 1}, {1}};
  const std::array<std::uint64_t, 2> offsets{7, 0};
  dsm::append_op(ops, {1, 4, dsm::Action::sum}, values.data(), 8);
  dsm::append_held_op(log, array, 0, {4, 4, dsm::Action::put}, values.data(), 8);
  add_frame(bytes, Beat{});
  for (const char* path : {"a", "v"}) say(from_session(Lookup{0, path}));
  say(from_session(Read{array, 0, std::as_bytes(std::span(&slab, 1))}));
  say(from_session(Gather{array, 0, std::as_bytes(std::span(offsets))}));
  say(from_session(Write{array, 0, ops}));
  say(from_session(Atomic{array, 0, 3, {}}));
  say(from_session(VariableOp{variable, 0, VariableOp::add, false, 0, Bytes(values).first(8)}));
  say(from_session(VariableOp{variable, 0, VariableOp::watch, false, 0, {}}));
  say(from_session(Sync{true}));
  say(sealed(Writes{{variable, 0, 0}}));
  Report report = harbour.report_of(guest);
  report.touches = {{array, 3, 0}};
  if (kind == RunKind::explore) report.values = Blob(16);
  say(sealed(report, log));
  say(from_session(Detach{array}));
  say(sealed(Leave{}));
  add_frame(bytes, Ending{"has left", Ending::left});
  return bytes;
}

/// As the exchange does, with a batch of the server's for each frame.
void Harbour::receive(Bytes bytes) try {
  frames_.add(bytes);
  for (std::optional<Bytes> body; dismissal.empty() && (body = frames_.next()); tell({})) {
    if (has_greeted_) {
      news_.push_back({guest, Buffer(*body)});
      continue;
    }
    Hello hello = read_hello(*body);
    hello.guest = Hello::unasked;
    news_.push_back({guest, hello});
    has_greeted_ = true;
  }
} catch (const Corrupt& fault) {
  dismissal = sent_nonsense(fault);
}

Report Harbour::report_of(int worker) {
  Report report{.ran = std::exchange(grants_[worker], {}), .wants_more = true};
  if (kind_ == RunKind::map) report.values = Blob(8 * count(report.ran));
  for (const Interval ran : kind_ == RunKind::reduce ? report.ran : Intervals()) {
    for (std::uint64_t task = ran.begin; task < ran.end; ++task) report.subtrees.push_back({task, 0, Blob(8)});
  }
  return report;
}

std::uint64_t Harbour::finish() {
  news_.push_back({guest, Ending{dismissal}});
  tell({});
  // A task in which a worker says that it has died is not given to the last member.
  for (bool is_idle = false; !outcome_ && !is_idle;) {
    const Report report = report_of(member);
    tell(sealed(report));
    is_idle = report.ran.empty() && grants_[member].empty();
  }
  return outcome_.value_or(0);
}

/// A server that throws ends its job.
void Harbour::tell(Bytes from_member) try {
  dsm::Inbox inbox;
  inbox.stream().append(from_member);
  server_.begin_batch({});
  while (const auto envelope = inbox.next()) server_.receive({0, member}, *envelope);
  server_.end_batch({}, [this](dsm::Peer to, Buffer& replies) { hear(to.rank, replies); });
} catch (const Error& error) {
  throw std::logic_error(std::string("the server has stopped: ") + error.what());
}

void Harbour::hear(int worker, Bytes stream) {
  inboxes_[worker].stream().append(stream);
  while (const auto envelope = inboxes_[worker].next()) {
    if (envelope->header.tag != dsm::tag_of<dsm::message::ForService>()) continue;
    Bytes bytes = dsm::unseal<dsm::message::ForService>(*envelope).bytes;
    const ToWorker message = read_to_worker(bytes);
    if (const auto* grant = std::get_if<Grant>(&message)) grants_[worker] = grant->tasks;
    const auto* outcome = std::get_if<Outcome>(&message);
    if (worker != member || outcome == nullptr) continue;
    const std::uint64_t results = bytes.size() / 8 + Failures(outcome->failures).size();
    outcome_ = kind_ == RunKind::map ? results : outcome->stats.tasks;
    workers_joined = outcome->stats.workers_joined;
  }
}

std::string endure(Bytes input) {
  if (input.empty()) return {};
  const RunKind kind = fuzzed_kinds[static_cast<std::size_t>(input[0]) % fuzzed_kinds.size()];
  Harbour harbour(kind);
  harbour.receive(input.subspan(1));
  std::string dismissal = harbour.dismissal;
  const std::uint64_t done = harbour.finish();
  if (kind == RunKind::explore ? done < Harbour::tasks : done != Harbour::tasks)
    throw std::logic_error("the run has not finished with all of its tasks");
  return dismissal;
}

std::vector<Buffer> sound_inputs() {
  std::vector<Buffer> inputs;
  for (const RunKind kind : fuzzed_kinds) {
    Buffer& input = inputs.emplace_back();
    pack(input, static_cast<std::uint8_t>(inputs.size() - 1));
    input.append(Harbour::conversation(kind));
  }
  return inputs;
}

}  // namespace plenum::sched
