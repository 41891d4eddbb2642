#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace plenum::app {

/// The exit statuses of every app and tool.
inline constexpr int success = 0;
inline constexpr int failure = 1;
inline constexpr int bad_usage = 2;

/// Does a command's work, and returns its exit status.
using Action = std::function<int()>;

/// A declared option, which can be constrained further.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option required();
  Option excludes(Option other);
  Option needs(Option other);
  /// What the help calls the value, such as "DIR".
  Option value_name(const std::string& name);
  /// Whether the user typed it.
  bool given() const;

 private:
  CLI::Option* option_;
};

/// A command or subcommand. Names are "--size" or "-n,--size" for options, and a bare word for positional arguments.
/// A target's value on entry is its default, and the target must live until CommandLine::run() returns.
class Command {
 public:
  Option flag(const std::string& names, bool& target, const std::string& help);
  Option text(const std::string& names, std::string& target, const std::string& help);
  Option texts(const std::string& names, std::vector<std::string>& target, const std::string& help);
  /// Accepts any letter case, and stores the choice as it is spelt here.
  Option choice(const std::string& names, std::string& target, const std::vector<std::string>& choices,
                const std::string& help);
  /// A whole decimal number from `least` to `most`.
  Option count(const std::string& names, std::uint64_t& target, const std::string& help, std::uint64_t least = 0,
               std::uint64_t most = std::numeric_limits<std::uint64_t>::max());
  /// A finite number from `least` to `most`.
  Option number(const std::string& names, double& target, const std::string& help,
                double least = std::numeric_limits<double>::lowest(), double most = std::numeric_limits<double>::max());
  /// Hands the value to `parse`, which throws UsageError to refuse it.
  Option parsed(const std::string& names, const std::function<void(const std::string&)>& parse,
                const std::string& help);
  /// Collects everything from the first argument that is not an option of this command, such as a program to start.
  void rest(std::vector<std::string>& target);
  /// Text for the end of the help.
  void footer(const std::string& text);

  /// Once there are subcommands, the user must name exactly one, and its action runs.
  Command subcommand(const std::string& name, const std::string& description, Action action);

  /// Whether --json was given.
  bool json() const;

 protected:
  struct Parser;
  Command(std::shared_ptr<Parser> parser, CLI::App* app);

  std::shared_ptr<Parser> parser_;
  CLI::App* app_;
};

/// A program's whole command line, with --help, --version and --json.
class CommandLine : public Command {
 public:
  CommandLine(const std::string& program, const std::string& description);

  /// Parses, runs `action` or the subcommand's, and returns the exit status. An exception becomes one line on standard
  /// error, with bad_usage for a UsageError and failure for any other. Under mpirun only the first rank prints the help
  /// or a parsing error.
  int run(int argc, char** argv, const Action& action = {});
};

}  // namespace plenum::app
