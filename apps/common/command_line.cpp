#include "common/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <plenum/error.hpp>
#include <string_view>
#include <utility>

namespace plenum::app {

struct Command::Parser {
  Parser(const std::string& program, const std::string& description) : root(description, program) {}

  CLI::App root;
  bool json = false;
  std::vector<std::pair<CLI::App*, Action>> actions;
};

namespace {

// Arguments are parsed before MPI starts, so only the launcher can say which rank this is.
bool is_first_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    if (const char* rank = std::getenv(name)) return std::string_view(rank) == "0";
  }
  return true;
}

template <class T>
bool parse_between(const std::string& typed, T least, T most, T& target) {
  const std::string text = CLI::detail::trim_copy(typed);
  const char* last = text.data() + text.size();
  T value{};
  const auto parsed = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), last, value);
  if (parsed.ec != std::errc{} || parsed.ptr != last || !(value >= least && value <= most)) return false;
  target = value;
  return true;
}

template <class T>
std::string describe_bounds(T least, T most) {
  if (most != std::numeric_limits<T>::max()) return fmt::format(" from {} to {}", least, most);
  return least == std::numeric_limits<T>::lowest() ? "" : fmt::format(" of at least {}", least);
}

CLI::Option* add_parsed(CLI::App& app, const std::string& names, const std::function<void(const std::string&)>& parse,
                        const std::string& help) {
  const auto parse_or_refuse = [names, parse](const CLI::results_t& values) {
    try {
      parse(values.front());
    } catch (const UsageError& error) {
      throw CLI::ValidationError(names.substr(names.rfind(',') + 1), error.what());
    }
    return true;
  };
  return app.add_option(names, CLI::callback_t(parse_or_refuse), help)->type_name("VALUE");
}

template <class T>
Option add_bounded(CLI::App& app, const std::string& names, T& target, const std::string& help, T least, T most) {
  const auto parse = [&target, least, most](const std::string& text) {
    if (parse_between(text, least, most, target)) return;
    throw UsageError(fmt::format("expected a {}number{}, not '{}'", std::is_integral_v<T> ? "whole " : "",
                                 describe_bounds(least, most), text));
  };
  CLI::Option* option = add_parsed(app, names, parse, help)->type_name(std::is_integral_v<T> ? "N" : "X");
  if (target != T{}) option->default_str(fmt::to_string(target));
  return Option(option);
}

}  // namespace

Option Option::required() { return Option(option_->required()); }
Option Option::excludes(Option other) { return Option(option_->excludes(other.option_)); }
Option Option::needs(Option other) { return Option(option_->needs(other.option_)); }
Option Option::value_name(const std::string& name) { return Option(option_->type_name(name)); }
bool Option::given() const { return option_->count() > 0; }

Command::Command(std::shared_ptr<Parser> parser, CLI::App* app)
    : parser_(std::move(parser)), app_(app != nullptr ? app : &parser_->root) {
  flag("--json", parser_->json, "Print one JSON document on standard output");
}

Option Command::flag(const std::string& names, bool& target, const std::string& help) {
  return Option(app_->add_flag(names, target, help));
}

Option Command::text(const std::string& names, std::string& target, const std::string& help) {
  return Option(app_->add_option(names, target, help)->default_str(target));
}

Option Command::texts(const std::string& names, std::vector<std::string>& target, const std::string& help) {
  const auto store = [&target](const CLI::results_t& values) {
    target = values;
    return true;
  };
  return Option(
      app_->add_option(names, CLI::callback_t(store), help)->type_name("TEXT")->expected(1, -1)->allow_extra_args());
}

Option Command::choice(const std::string& names, std::string& target, const std::vector<std::string>& choices,
                       const std::string& help) {
  const auto parse = [&target, choices](const std::string& text) {
    const std::string typed = CLI::detail::to_lower(CLI::detail::trim_copy(text));
    const auto found = std::find_if(choices.begin(), choices.end(),
                                    [&](const std::string& choice) { return CLI::detail::to_lower(choice) == typed; });
    if (found == choices.end()) {
      throw UsageError(fmt::format("expected one of {}, not '{}'", fmt::join(choices, ", "), text));
    }
    target = *found;
  };
  return Option(add_parsed(*app_, names, parse, help)
                    ->type_name(fmt::format("{}", fmt::join(choices, "|")))
                    ->default_str(target));
}

Option Command::count(const std::string& names, std::uint64_t& target, const std::string& help, std::uint64_t least,
                      std::uint64_t most) {
  return add_bounded(*app_, names, target, help, least, most);
}

Option Command::number(const std::string& names, double& target, const std::string& help, double least, double most) {
  return add_bounded(*app_, names, target, help, least, most);
}

Option Command::parsed(const std::string& names, const std::function<void(const std::string&)>& parse,
                       const std::string& help) {
  return Option(add_parsed(*app_, names, parse, help));
}

void Command::rest(std::vector<std::string>& target) {
  app_->prefix_command()->final_callback([app = app_, &target] {
    target = app->remaining();
    if (!target.empty() && target.front() == "--") {
      target.erase(target.begin());
    } else if (!target.empty() && target.front().starts_with('-')) {
      throw CLI::ExtrasError({target.front()});
    }
  });
}

void Command::footer(const std::string& text) { app_->footer(text); }

Command Command::subcommand(const std::string& name, const std::string& description, Action action) {
  CLI::App* app = app_->require_subcommand(0, 1)->add_subcommand(name, description)->ignore_case();
  parser_->actions.emplace_back(app, std::move(action));
  return {parser_, app};
}

bool Command::json() const { return parser_->json; }

CommandLine::CommandLine(const std::string& program, const std::string& description)
    : Command(std::make_shared<Parser>(program, description), nullptr) {
  app_->set_version_flag("--version", program + " " PLENUM_VERSION);
  app_->option_defaults()->ignore_case();
}

int CommandLine::run(int argc, char** argv, const Action& action) {
  const auto complain = [this](const std::string& message, int status) {
    fmt::print(stderr, "{}: {}\n", app_->get_name(), message);
    return status;
  };
  const auto after_output = [&complain](int status) {
    const bool written = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
    return written || status != success ? status : complain("cannot write standard output", failure);
  };
  try {
    app_->parse(argc, argv);
    if (!action && app_->get_subcommands().empty()) throw CLI::RequiredError("A subcommand");
  } catch (const CLI::ParseError& error) {
    // Were another rank to fail first, mpirun would end the first rank before it had printed the reason.
    if (!is_first_rank()) return success;
    if (error.get_exit_code() == 0) return after_output(app_->exit(error));
    if (!action && app_->get_subcommands().empty() && argc > 1 && argv[1][0] != '-') {
      std::vector<std::string> names;
      std::ranges::transform(app_->get_subcommands({}), std::back_inserter(names),
                             [](const CLI::App* command) { return command->get_name(); });
      return complain(fmt::format("'{}' is not a subcommand; choose from {}", argv[1], fmt::join(names, ", ")),
                      bad_usage);
    }
    return complain(fmt::format("{} (see --help)", error.what()), bad_usage);
  }

  try {
    const auto chosen = std::find_if(parser_->actions.rbegin(), parser_->actions.rend(),
                                     [](const auto& entry) { return entry.first->parsed(); });
    return after_output(chosen != parser_->actions.rend() ? chosen->second() : action());
  } catch (const UsageError& error) {
    return complain(error.what(), bad_usage);
  } catch (const std::exception& error) {
    return complain(error.what(), failure);
  }
}

}  // namespace plenum::app
