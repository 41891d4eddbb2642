#include "dsm/server/services.hpp"

#include "base/pages.hpp"
#include "dsm/array/ops.hpp"
#include "dsm/server/customs.hpp"

namespace plenum::dsm {

class Services::Host final : public ServiceHost, private GuestHost {
 public:
  Host(ServiceId id, const Services& all, Context& context, Environment& environment, Homes& homes, Copies& copies,
       const Objects& objects)
      : id_(id),
        all_(all),
        context_(context),
        environment_(environment),
        homes_(homes),
        copies_(copies),
        objects_(objects) {}

  const Job& job() const override { return context_.job; }
  int domain() const override { return context_.domain; }
  void send(Peer to, Bytes bytes) override { context_.post.send(to, message::ForService{id_, bytes}); }

  void apply(Buffer held_writes, std::function<void()> visible) override {
    std::map<std::pair<ObjectId, int>, Buffer> batches;
    const auto send = [this](const auto& key, Buffer& ops) {
      const auto [object, home] = key;
      home == context_.domain ? homes_.write(home, object, ops) : copies_.write({object, home, ops});
      ops.clear();
    };
    Wake wake(held_writes.data());
    for_each_held_op(held_writes, [&](const HeldOp& held, Bytes op) {
      auto& [key, ops] = *batches.try_emplace({held.object, held.home}).first;
      ops.append(op);
      if (ops.size() >= WriteOp::most_bytes) send(key, ops);
      wake.pass(op.data());
    });
    for (auto& [key, ops] : batches) {
      if (!ops.empty()) send(key, ops);
    }
    context_.fence.when_settled(std::move(visible));
  }

  void expel(int rank, std::string_view reason) override {
    context_.post.send({context_.job.seats.at(rank).domain}, message::Expel{rank, std::string(reason)});
  }
  Scratch& scratch(int rank) override { return environment_.scratch(rank); }
  trace::Recorder* recorder() override { return context_.recorder.attached() ? &context_.recorder : nullptr; }
  void wake() override { environment_.wake(); }

  GuestHost* guests() override { return this; }
  Journal* journal() override {
    const auto& keeper = all_.services_[static_cast<std::size_t>(ServiceId::keeper)];
    return keeper ? keeper->journal() : nullptr;
  }
  const Descriptor* descriptor(ObjectId id) override { return objects_.descriptor(id); }
  std::vector<std::byte> peek(ObjectId id, std::uint64_t offset) override { return objects_.peek(id, offset); }

  /// For each of the service's guests.
  std::unordered_map<int, Customs> customs;

 private:
  Customs& customs_of(int guest) {
    const auto vet = [this, guest](const message::ForService& letter) {
      Service* service = all_.services_[static_cast<std::size_t>(letter.service)].get();
      if (service == nullptr) throw_corrupt("a message is for another service");
      service->vet(guest, letter.bytes);
    };
    return customs.try_emplace(guest, context_.job, id_, vet).first->second;
  }

  Reception take_reception() override { return environment_.take_reception(); }
  void pass_on(int guest, Bytes stream) override {
    customs_of(guest).admit(stream, [&](Envelope envelope) {
      envelope.header.from = guest;
      pack(context_.post.to_self, envelope.header);
      context_.post.to_self.append(envelope.body);
    });
  }
  void check_touch(int guest, const Touch& touch) override { customs_of(guest).check_touch(touch); }
  void check_log(int guest, Bytes held_writes) override { customs_of(guest).check_log(held_writes); }
  void speak_for(int guest, Bytes bytes) override {
    customs_of(guest);
    seal(context_.post.to_self, message::ForService{id_, bytes}, {.from = guest});
  }
  void dismiss(int guest, Departure how, const std::string& reason) override {
    customs_of(guest);
    seal(context_.post.to_self, message::Depart{.rank = guest, .how = how, .reason = reason});
  }

  ServiceId id_;
  const Services& all_;
  Context& context_;
  Environment& environment_;
  Homes& homes_;
  Copies& copies_;
  const Objects& objects_;
};

Services::Services(Context& context, Environment& environment, Homes& homes, Copies& copies, const Objects& objects) {
  for (std::size_t i = 0; i < service_count; ++i) {
    const auto id = static_cast<ServiceId>(i);
    hosts_[i] = std::make_shared<Host>(id, *this, context, environment, homes, copies, objects);
    if (const ServiceFactory make = registered_service(id)) services_[i] = make(*hosts_[i]);
    if (services_[i] && !services_[i]->milestone_name().empty())
      context.remedies.insert(0, std::string(services_[i]->milestone_name()) + " or ");
  }
}

void Services::add(ServiceId id, Maker make) {
  const auto i = static_cast<std::size_t>(id);
  services_[i] = make(*hosts_[i]);
}

void Services::on(Peer from, const message::ForService& message) {
  const auto i = static_cast<std::size_t>(message.service);
  if (services_[i]) services_[i]->on_message(from, message.bytes);
  if (Customs* customs = find_in(hosts_[i]->customs, from.rank)) customs->note_delivery();
}

void Services::on_departure(const message::Depart& depart) {
  for (const auto& service : services_) {
    if (service) service->on_departure(depart.rank, depart.how, depart.reason);
  }
}

Service* Services::host_of(int guest) const {
  for (std::size_t i = 0; i < service_count; ++i) {
    if (hosts_[i]->customs.contains(guest)) return services_[i].get();
  }
  return nullptr;
}

void Services::on_guest_departure(const message::Depart& depart) {
  Service* service = host_of(depart.rank);
  require(service != nullptr, "a guest has left that never came");
  service->on_departure(depart.rank, depart.how, depart.reason);
  for (const auto& other : services_) {
    if (other && other.get() != service) other->on_guest_departure(depart.rank, depart.how);
  }
  for (const auto& host : hosts_) host->customs.erase(depart.rank);
}

void Services::to_guest(int guest, Bytes stream) {
  for (const auto& host : hosts_) {
    if (Customs* customs = find_in(host->customs, guest)) customs->note_replies(stream);
  }
  if (Service* service = host_of(guest)) service->to_guest(guest, stream);
}

Clock::time_point Services::tick(Clock::time_point now) {
  Clock::time_point next = Clock::time_point::max();
  for (const auto& service : services_) {
    if (service) next = std::min(next, service->tick(now));
  }
  return next;
}

bool Services::has_guests() const {
  return std::ranges::any_of(hosts_, [](const auto& host) { return !host->customs.empty(); });
}

bool Services::finished() const {
  return std::ranges::all_of(services_, [](const auto& service) { return !service || service->finished(); });
}

}  // namespace plenum::dsm
