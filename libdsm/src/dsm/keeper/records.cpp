#include "dsm/keeper/records.hpp"

namespace plenum::dsm::keeper {

using store::Frame;

Records::Records(Office& office, Shelf& shelf, Intake& intake)
    : office_(office),
      shelf_(shelf),
      intake_(intake),
      replays_(office, shelf, [this](RecordId into, Buffer log, std::function<void()> visible) {
        apply(into, std::move(log), {}, std::move(visible));
      }) {}

void Records::attach(JournalUser& user, Condenser condenser) {
  user_ = &user;
  shelf_.condenser = condenser;
}

std::optional<Inherited> Records::claim(const WorkName& name) {
  auto found = office_.outset.heritage.extract(name);
  return found ? std::optional(std::move(found.mapped())) : std::nullopt;
}

std::unique_ptr<Replay> Records::replay(const Inherited& record, Bytes objects, RecordId into) {
  for (const auto& [id, object] : unpacked<Resolution>(objects)) {
    if (into && object.kind == ObjectKind::variable) watch(into, object.id, object.link());
  }
  return replays_.start(record, objects, into);
}

RecordId Records::open(const WorkName& name) {
  const RecordId record{office_.launch().number, static_cast<std::uint64_t>(office_.host.domain()), serial_++,
                        name.step};
  open_.try_emplace(record);
  return record;
}

void Records::begin(RecordId record, const WorkName& name, std::uint64_t stamp, Bytes signature,
                    const std::vector<Namesake>& namesakes, RecordId former) {
  const store::Begin begin{
      name, stamp, {signature.begin(), signature.end()}, office_.outset.head.identity.build, namesakes};
  shelf_.add({Frame::begin, record}, compacted(begin), true);
  if (former) superseded_.push_back(former);
}

void Records::note(RecordId record, Blob note, std::uint64_t tasks, bool lasts) {
  shelf_.add({Frame::note, record, 0, tasks}, std::move(note), lasts);
}

void Records::watch(RecordId record, ObjectId variable, int home) {
  if (home >= 0 && home < office_.host.job().domains) open_.at(record).variables[home].insert(variable);
}

void Records::apply(RecordId record, Buffer log, std::vector<Touch> touches, std::function<void()> visible) {
  if (!record || is_halted_) return office_.host.apply(std::move(log), std::move(visible));
  intake_.apply(record, std::move(log), touches, std::move(visible));
}

void Records::take(RecordId record, StoredObject variable) {
  const ObjectId id = variable.id;
  Blob value = std::exchange(variable.value, {});
  const auto [last, is_first] = open_.at(record).values.try_emplace(id);
  if (is_first) shelf_.add({Frame::object, record, id}, compacted(variable), true);
  if (is_first || last->second != value) shelf_.add({Frame::value, record, id}, value, is_first);
  last->second = std::move(value);
}

void Records::sample(RecordId record, bool with_elements, std::function<void()> done) {
  ++samples_;
  const Gathering homes([this, done = std::move(done)](const std::string&) {
    --samples_;
    done();
  });
  std::map<int, std::set<ObjectId>> wanted = open_.at(record).variables;
  for (int home = 0; with_elements && home < office_.host.job().domains; ++home) wanted.try_emplace(home);
  for (const auto& [home, variables] : wanted) {
    office_.ask(home, Sample{0, record, {variables.begin(), variables.end()}, with_elements},
                [this, record, arrived = homes.part()](const Receipt& receipt) {
                  for (const StoredObject& variable : receipt.variables) take(record, variable);
                  arrived({});
                });
  }
  homes.close();
}

void Records::close(RecordId record, Closure closure, std::function<void()> closed) {
  closing_.insert(record);
  sample(record, open_.at(record).has_touches, [this, record, closure, closed = std::move(closed)] {
    shelf_.add({Frame::end, record, 0, static_cast<std::uint64_t>(closure)}, {}, true);
    open_.erase(record);
    closing_.erase(record);
    closed();
  });
}

void Records::freeze() {
  is_cutting_ = true;
  if (user_ != nullptr) user_->on_cut();
  for (const auto& entry : open_) {
    if (!closing_.contains(entry.first)) sample(entry.first, false, [] {});
  }
}

void Records::proceed(Clock::time_point now) {
  if (user_ != nullptr) user_->proceed(now);
}

}  // namespace plenum::dsm::keeper
