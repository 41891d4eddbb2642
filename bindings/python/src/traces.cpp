// Reading traces. Nothing here calls MPI.

#include "base/spelling.hpp"
#include "rows.hpp"
#include "trace/diagnose/diagnose.hpp"
#include "trace/query/digest.hpp"
#include "trace/query/engine.hpp"
#include "trace/report/report.hpp"
#include "trace/sources/source_lines.hpp"
#include "trace/summary_output.hpp"

namespace plenum::python {
namespace {

using Texts = std::vector<std::string>;

/// Returns the trace and its summary, as JSON. A job that still runs on this node is asked for its totals.
py::tuple open_trace(const Texts& folders) {
  std::shared_ptr<OpenTrace> opened;
  std::string json;
  {
    const py::gil_scoped_release waits;
    const std::vector<std::filesystem::path> paths(folders.begin(), folders.end());
    opened = std::make_shared<OpenTrace>(trace::Trace::open(paths));
    const std::optional<trace::Summary> live = trace::ask_running_job(paths, {});
    app::write_summary_json(trace::digest(live ? *live : opened->files.summary()),
                            [&](std::string_view text) { json += text; });
  }
  return py::make_tuple(opened, text_of(json));
}

/// Gives what one of plenum-trace's views writes.
template <auto write>
py::object written_by(OpenTrace& opened) {
  std::string text;
  trace::ViewRequest request{.format = trace::OutputFormat::json, .sink = [&](std::string_view more) { text += more; }};
  request.filters.progress = [](std::uint64_t, std::uint64_t) {
    const py::gil_scoped_acquire gil;
    check_signals();
  };
  opened([&](trace::Trace& files) { write(files, request, {}); });
  return text_of(text);
}

bool is_named(const trace::ObjectInfo& object) {
  return object.type != trace::ObjectType::site && !object.path.empty();
}

/// Of each object; None for what has no name.
py::list paths_of(const OpenTrace& opened) {
  py::list paths;
  for (const trace::ObjectInfo& object : opened.files.summary().objects)
    paths.append(is_named(object) ? text_of(object.path) : py::none());
  return paths;
}

/// Of each object: where in the program it is, if it is a call stack.
py::list places_of(OpenTrace& opened) {
  const Texts places = opened([](trace::Trace& files) {
    const std::vector<trace::ObjectInfo>& objects = files.summary().objects;
    trace::SourceLines lines(files.summary());
    Texts found(objects.size());
    for (std::uint32_t i = 0; i < objects.size(); ++i) {
      if (objects[i].type == trace::ObjectType::site) found[i] = lines.where(i);
    }
    return found;
  });
  py::list listed;
  for (const std::string& place : places) listed.append(place.empty() ? py::none() : text_of(place));
  return listed;
}

template <class Enum>
Texts names_of(std::size_t count) {
  Texts names;
  for (std::size_t i = 0; i < count; ++i) names.emplace_back(name_of(static_cast<Enum>(i)));
  return names;
}

/// An exact name comes first, since it may hold wildcards.
std::vector<std::uint32_t> objects_matching(const OpenTrace& opened, const std::string& text) {
  const std::vector<trace::ObjectInfo>& objects = opened.files.summary().objects;
  std::vector<std::uint32_t> exact, alike;
  Texts paths;
  const Texts patterns = trace::parse_patterns(text);
  for (std::uint32_t i = 0; i < objects.size(); ++i) {
    if (!is_named(objects[i])) continue;
    const std::string& path = paths.emplace_back(objects[i].path);
    if (path == text || path.starts_with(text + '/')) exact.push_back(i);
    if (!patterns.empty() && trace::path_matches(patterns, path)) alike.push_back(i);
  }
  if (!exact.empty() || !alike.empty()) return exact.empty() ? alike : exact;
  const Texts nearest = base::nearest_names(text, paths, 1);
  throw UsageError("the trace has no object '" + text +
                   (nearest.empty() ? "'" : "'; the nearest is '" + nearest[0] + "'"));
}

std::unique_ptr<Rows> rows_of(const std::shared_ptr<OpenTrace>& opened, const Texts& columns,
                              std::vector<std::uint32_t> objects, const std::optional<std::string>& kinds,
                              const std::optional<std::string>& ranks, std::int64_t from_ns, std::int64_t to_ns) {
  trace::Scan scan{.columns = 0, .objects = std::move(objects), .from_ns = from_ns, .to_ns = to_ns};
  trace::for_each_column([&](unsigned number, const char* name, auto, auto) {
    if (std::ranges::count(columns, name) > 0) scan.columns |= 1U << number;
  });
  if (kinds) scan.kinds = trace::parse_kinds(*kinds);
  if (ranks) scan.ranks = trace::parse_ranks(*ranks);
  const auto is_chosen = [&](const trace::RankInfo& rank) { return scan.ranks.contains(rank.rank); };
  if (ranks && std::ranges::none_of(opened->files.summary().ranks, is_chosen))
    throw UsageError("the trace has none of the ranks " + *ranks);
  return std::make_unique<Rows>(opened, std::move(scan));
}

}  // namespace

void define_traces(py::module_& module) {
  module.attr("kind_names") = names_of<trace::Kind>(trace::kind_count);
  module.attr("reach_names") = names_of<trace::Reach>(trace::reach_count);
  module.def("open_trace", &open_trace);
  py::class_<Rows>(module, "Rows").def("read", &Rows::read);
  py::class_<OpenTrace, std::shared_ptr<OpenTrace>>(module, "Trace")
      .def("diagnosis", &written_by<trace::print_diagnosis>)
      .def("report", &written_by<trace::write_report>)
      .def("paths", &paths_of)
      .def("places", &places_of)
      .def("objects_matching", &objects_matching)
      .def("rows", &rows_of)
      .def("problems",
           [](OpenTrace& opened) {
             py::list problems;
             for (const std::string& text : opened([](trace::Trace& files) { return files.summary().problems; }))
               problems.append(text_of(text));
             return problems;
           })
      .def("missing_events", [](const OpenTrace& opened) { return text_of(missing_events(opened.files.summary())); });
}

}  // namespace plenum::python
