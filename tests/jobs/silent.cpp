// Jobs in which a process leaves, stops or is long busy, for silence_test.cpp.
// Arguments: "run" or "host", for whose main it is; a scenario; and the rank that plays the part.
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <map>
#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>
#include <string>
#include <thread>

#include "dsm/port/port.hpp"

namespace plenum {
namespace {

/// The tests set a lease of one second.
void outlast_a_lease() { std::this_thread::sleep_for(std::chrono::milliseconds(2000)); }

/// Keeps its server's loop busy, as a huge message does, before it answers.
class Dawdler final : public dsm::Service {
 public:
  explicit Dawdler(dsm::ServiceHost& host) : host_(host) {}
  void on_message(dsm::Peer from, base::Bytes message) override {
    outlast_a_lease();
    host_.send(from, message);
  }
  void on_departure(int, dsm::Departure, const std::string&) override {}

 private:
  dsm::ServiceHost& host_;
};

void keep_server_busy(const Group& world) {
  dsm::Port port(detail::Access::core(world), dsm::ServiceId::tracing);
  port.send({});
  port.receive();
}

void play(const Group& world, const std::string& scenario, bool chosen) {
  const Mutex mutex = world.mutex("mutex");
  const auto flag = world.variable<int>("flag");
  const auto text = world.variable<std::string>("text");
  if (chosen) mutex.lock();
  world.barrier();
  const auto leave = [] { std::exit(0); };
  const auto finalize_and_leave = [] {
    MPI_Finalize();
    std::exit(0);
  };
  const auto barrier = [&] { world.barrier(); };
  const auto wait_for_flag = [&] { flag.wait(0); };
  const auto run_tasks = [&] { Pool(world).for_each(100, [](std::size_t) {}); };
  const auto stop = [&] {
    std::cout << "process " << getpid() << " stops" << std::endl;
    raise(SIGSTOP);
  };
  const auto nothing = [] {};
  using Part = std::function<void()>;
  const std::map<std::string, std::pair<Part, Part>> parts{
      {"exit-barrier", {leave, barrier}},
      {"exit-lock", {leave, [&] { mutex.lock(); }}},
      {"exit-wait", {leave, wait_for_flag}},
      {"exit-run", {leave, [&] { run_tasks(), barrier(); }}},
      {"finalize-barrier", {finalize_and_leave, barrier}},
      {"lonely-wait", {wait_for_flag, nothing}},
      {"all-wait", {[&] { text.wait(""); }, wait_for_flag}},
      {"stop", {[&] { stop(), barrier(); }, barrier}},
      {"compute", {[&] { outlast_a_lease(), flag.store(1); }, wait_for_flag}},
      {"busy-server", {[&] { keep_server_busy(world), barrier(); }, barrier}},
      {"print", {[] { std::cout << "the result\n"; }, nothing}},
      {"saver-killed",
       {[&] { run_tasks(), world.survivors(), raise(SIGKILL); }, [&] { run_tasks(), world.survivors(); }}},
      {"saver-exits", {[&] { run_tasks(), leave(); }, run_tasks}},
  };
  chosen ? parts.at(scenario).first() : parts.at(scenario).second();
}

/// A host that pays no heed to what Plenum throws as it closes.
int host_main(const std::function<void(Runtime&)>& body) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  std::optional<Runtime> runtime;
  try {
    runtime.emplace(MPI_COMM_WORLD, std::getenv("PLENUM_OPTIONS"));
  } catch (const RankLost&) {
  }
  try {
    if (runtime && runtime->computes()) body(*runtime);
  } catch (const Error& error) {
    std::cerr << std::string("caught: ") + error.what() + '\n';
    return 3;
  }
  runtime.reset();
  MPI_Finalize();
  return 0;
}

}  // namespace
}  // namespace plenum

int main(int argc, char** argv) {
  using namespace plenum;
  if (argc != 4) return 2;
  dsm::register_service(dsm::ServiceId::tracing, [](dsm::ServiceHost& host) -> std::unique_ptr<dsm::Service> {
    return std::make_unique<Dawdler>(host);
  });
  const auto body = [&](Runtime& runtime) {
    play(runtime.world(), argv[2], runtime.world().rank() == std::stoi(argv[3]));
  };
  return std::string(argv[1]) == "host" ? host_main(body) : run(argc, argv, body);
}
