#include <fmt/format.h>

#include <map>
#include <memory>
#include <optional>

#include "base/replacement.hpp"
#include "commands.hpp"
#include "readers.hpp"
#include "trace/output/json_writer.hpp"
#include "trace/output/text.hpp"
#include "trace/read/locate.hpp"
#include "trace/read/trace.hpp"
#include "trace/store/journal.hpp"
#include "trace/store/sealed_file.hpp"

namespace plenum::app {
namespace {

namespace fs = std::filesystem;

struct GatherArguments {
  std::vector<std::string> folders;
  std::string output;
};

/// A segment on its way to the gathered run.
struct Parcel {
  std::string run;
  std::int32_t manager = 0;
  std::uint32_t sequence = 0;
  bool sealed = false;
  trace::Bytes content{};
};

void fields(auto& io, trace::MaybeConst<Parcel> auto& p) { io(p.run, p.manager, p.sequence, p.sealed, p.content); }

Parcel load_parcel(const fs::path& folder, std::uint32_t sequence) {
  Parcel parcel{folder.parent_path().filename(), *trace::manager_number(folder), sequence};
  std::optional<base::File> file;
  if (!fs::exists(trace::sealed_path(folder, sequence))) {
    try {
      file = base::File::open(trace::journal_path(folder, sequence));
    } catch (const ResourceError&) {
      if (!fs::exists(trace::sealed_path(folder, sequence))) throw;  // else a running manager has just sealed it
    }
  }
  parcel.sealed = !file;
  if (!file) file = base::File::open(trace::sealed_path(folder, sequence));
  parcel.content.resize(file->size());
  parcel.content.resize(file->read(0, parcel.content));
  return parcel;
}

/// The run's folder under the output directory.
class Destination {
 public:
  explicit Destination(const std::string& directory) : directory_(fs::absolute(directory)) {}

  /// Whether the folder is already where it would be copied to. Then it is left alone, as its job may still run.
  bool holds(const fs::path& source) {
    run_folder_ = directory_ / source.parent_path().filename();
    std::error_code error;
    return fs::equivalent(source, run_folder_ / source.filename(), error);
  }

  void store(const Parcel& parcel) {
    run_folder_ = directory_ / parcel.run;
    trace::create_run_folder(run_folder_);
    const fs::path folder = trace::manager_folder(run_folder_, parcel.manager);
    fs::create_directory(folder);
    const fs::path path = (parcel.sealed ? trace::sealed_path : trace::journal_path)(folder, parcel.sequence);
    base::publish_file(path, parcel.content, base::Durability::machine);
    if (!parcel.sealed) journals_.push_back(path);
    newest_[parcel.manager] = path;
    ++files_;
    bytes_ += parcel.content.size();
  }

  /// Lets HDF5's own tools see all of a killed or running job's trace. A manager's last journal may well be cut short,
  /// but sealing would hide damage in an earlier one.
  void seal_journals() const {
    for (const fs::path& journal : journals_) {
      try {
        trace::JournalReader reader(journal);
        for (trace::Batch batch; reader.next(0, batch);) {
        }
        const bool is_last = newest_.at(*trace::manager_number(journal.parent_path())) == journal;
        if (is_last || reader.damage().empty()) trace::seal_journal(journal);
      } catch (const base::Corrupt&) {
        continue;  // it stays, and the report names it
      }
    }
  }

  void report(bool json) const {
    if (run_folder_.empty()) throw Error("the managers' folders hold no trace file");
    const trace::Trace gathered = trace::Trace::open({run_folder_});
    const trace::Summary& summary = gathered.summary();
    if (json) {
      trace::JsonWriter writer(trace::write_standard_output);
      writer.begin_object().field("run", summary.run.name).field("folder", run_folder_.string());
      writer.field("managers", summary.managers.size()).field("files", files_).field("bytes", bytes_);
      writer.field("complete", summary.complete()).list("problems", summary.problems).end_object().finish();
      return;
    }
    std::string text = fmt::format("Copied {} in {} file{} to {}\n", base::format_bytes(static_cast<double>(bytes_)),
                                   files_, files_ == 1 ? "" : "s", trace::printable(run_folder_.string()));
    for (const std::string& problem : summary.problems) text += "Problem: " + trace::printable(problem) + "\n";
    trace::write_standard_output(text);
  }

 private:
  fs::path directory_;
  fs::path run_folder_;
  std::map<std::int32_t, fs::path> newest_;
  std::vector<fs::path> journals_;
  std::uint64_t files_ = 0;
  std::uint64_t bytes_ = 0;
};

void gather_run(const GatherArguments& arguments, bool json) {
  const std::vector<fs::path> paths(arguments.folders.begin(), arguments.folders.end());
  Destination destination(arguments.output);
  const auto send_folder = [&](const fs::path& folder, bool is_local, const auto& send) {
    if (is_local && destination.holds(folder)) return;
    for (const std::uint32_t sequence : trace::list_segments(folder)) send(load_parcel(folder, sequence));
  };

  if (launched_as_several()) {
    const Readers readers;
    const auto share = readers.share_managers(paths, Readers::Sharing::leader_first);
    if (!share) return;
    const auto produce = [&](const Readers::Emit& emit) {
      for (const fs::path& folder : *share)
        send_folder(folder, readers.leads(), [&](const Parcel& parcel) { emit(trace::encode(parcel)); });
    };
    readers.funnel(produce, [&](const trace::Bytes& parcel) { destination.store(trace::decode<Parcel>(parcel)); });
    if (!readers.leads()) return;
  } else {
    for (const auto& manager : trace::locate_run(paths).managers) {
      send_folder(manager.second, true, [&](const Parcel& parcel) { destination.store(parcel); });
    }
  }
  destination.seal_journals();
  destination.report(json);
}

}  // namespace

void add_gather_command(Command& line) {
  const auto arguments = std::make_shared<GatherArguments>();
  Command command = line.subcommand("gather", "Copy the managers' folders of a run into one place", [arguments, &line] {
    gather_run(*arguments, line.json());
    return success;
  });
  command
      .texts("DIR", arguments->folders,
             "A trace directory (its newest run), a run's folder, or several with parts of one run")
      .required();
  command.text("-o,--output", arguments->output, "The directory that receives the run's folder")
      .value_name("OUT")
      .required();
  command.footer(
      "To collect a trace from several nodes' disks, start one process on each; the first writes OUT:\n"
      "  mpirun --map-by ppr:1:node plenum-trace gather DIR -o OUT");
}

}  // namespace plenum::app
