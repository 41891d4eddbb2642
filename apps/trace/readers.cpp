#include "readers.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include "trace/read/locate.hpp"

namespace plenum::app {
namespace {

namespace fs = std::filesystem;
using trace::Bytes;

/// What one reader sees.
struct Offer {
  std::string run;
  std::vector<std::int32_t> managers;
  std::string error;
};

void fields(auto& io, trace::MaybeConst<Offer> auto& offer) { io(offer.run, offer.managers, offer.error); }

enum FunnelTag { more_follows, item_ends, reader_ends };

void send_to_leader(trace::ByteView bytes, FunnelTag tag) {
  constexpr std::size_t piece = std::size_t{1} << 24;
  for (; bytes.size() > piece; bytes = bytes.subspan(piece))
    MPI_Send(bytes.data(), piece, MPI_BYTE, 0, more_follows, MPI_COMM_WORLD);
  MPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, 0, tag, MPI_COMM_WORLD);
}

int receive_from_reader(int reader, Bytes& bytes) {
  bytes.clear();
  MPI_Status status;
  do {
    int size = 0;
    MPI_Probe(reader, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_BYTE, &size);
    MPI_Recv(trace::Encoder(bytes).extend(size), size, MPI_BYTE, reader, status.MPI_TAG, MPI_COMM_WORLD, &status);
  } while (status.MPI_TAG == more_follows);
  return status.MPI_TAG;
}

std::string process_file(pid_t process, const char* name) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("/proc/{}/{}", process, name)).rdbuf();
  return text.str();
}

/// A program that runs this tool from one of its ranks hands down the launcher's variables, but not a place in a job.
/// Unlike a wrapper such as `timeout`, it has MPI loaded.
bool started_by_a_rank(const std::string& variable) {
  for (pid_t process = getppid(); process_file(process, "environ").find(variable + "=") != std::string::npos;) {
    if (process_file(process, "maps").find("/libmpi") != std::string::npos) return true;
    const std::string status = process_file(process, "status");
    const std::size_t parent = status.find("\nPPid:");
    process = parent == std::string::npos ? 0 : std::atoi(status.c_str() + parent + 6);
  }
  return false;
}

/// Runs `work` unless there has been an error, and keeps the first error.
void unless_failed(std::string& error, const std::function<void()>& work) {
  try {
    if (error.empty()) work();
  } catch (const std::exception& caught) {
    error = caught.what();
  }
}

/// Pairs each manager of the newest run with its reader.
std::vector<std::pair<int, int>> assign_managers(const std::vector<Offer>& offers, Readers::Sharing sharing) {
  std::vector<std::pair<int, int>> readers;
  std::string run;
  for (const Offer& offer : offers) run = std::max(run, offer.run);
  std::map<std::int32_t, std::vector<std::int32_t>> holders;
  for (std::size_t reader = 0; reader < offers.size(); ++reader) {
    if (offers[reader].run != run) continue;
    for (const std::int32_t manager : offers[reader].managers)
      holders[manager].push_back(static_cast<std::int32_t>(reader));
  }
  readers.reserve(holders.size());
  for (const auto& [manager, able] : holders) {
    readers.emplace_back(manager, able[sharing == Readers::Sharing::evenly ? manager % able.size() : 0]);
  }
  return readers;
}

}  // namespace

bool launched_as_several() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name)) return std::atoi(size) > 1 && !started_by_a_rank(name);
  }
  // PMIx puts no size in the environment. The shell of `srun --pty` has these variables too, but it runs alone.
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  return std::getenv("PMIX_RANK") != nullptr && tasks != nullptr && std::atoi(tasks) > 1 &&
         isatty(STDERR_FILENO) == 0 && !started_by_a_rank("PMIX_RANK");
}

Readers::Readers() {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  if (size_ > 1) return;
  MPI_Finalize();
  throw UsageError(
      "it was started as one of several, but its MPI finds no others; use the mpirun of the MPI that Plenum was built "
      "with, or an --mpi of srun that this MPI supports");
}

Readers::~Readers() { MPI_Finalize(); }

std::optional<std::vector<fs::path>> Readers::share_managers(const std::vector<fs::path>& paths,
                                                             Sharing sharing) const {
  Offer mine;
  std::map<std::int32_t, fs::path> folders;
  unless_failed(mine.error, [&] {
    const trace::LocatedRun located = trace::locate_run(paths);
    mine.run = located.name;
    folders = located.managers;
    for (const auto& entry : folders) mine.managers.push_back(entry.first);
  });

  std::vector<Offer> offers;
  funnel([&](const Emit& emit) { emit(trace::encode(mine)); },
         [&](const Bytes& offer) { offers.push_back(trace::decode<Offer>(offer)); });
  std::vector<std::pair<int, int>> readers = assign_managers(offers, sharing);
  int count = static_cast<int>(readers.size());
  MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
  readers.resize(count);
  MPI_Bcast(readers.data(), count, MPI_2INT, 0, MPI_COMM_WORLD);
  if (count == 0 && leads()) throw UsageError("no node has a trace: " + mine.error);
  if (count == 0) return std::nullopt;

  std::vector<fs::path> share;
  for (const auto& [manager, reader] : readers) {
    if (reader == rank_) share.push_back(folders.at(manager));
  }
  return share;
}

void Readers::funnel(const std::function<void(const Emit&)>& produce, const Emit& consume) const {
  std::string error;
  if (!leads()) {
    unless_failed(error, [&] { produce([](const Bytes& item) { send_to_leader(item, item_ends); }); });
    send_to_leader(trace::encode(error), reader_ends);
    return;
  }
  unless_failed(error, [&] { produce(consume); });
  Bytes item;
  for (int reader = 1; reader < size_; ++reader) {
    while (receive_from_reader(reader, item) == item_ends) unless_failed(error, [&] { consume(item); });
    if (error.empty()) error = trace::decode<std::string>(item);
  }
  if (!error.empty()) throw Error(error);
}

}  // namespace plenum::app
