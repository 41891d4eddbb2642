#include "trace/output/sink.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/replacement.hpp"

namespace plenum::trace {
namespace {

[[noreturn]] void fail_to_write(std::string_view name) {
  const std::string message = fmt::format("cannot write {}: {}", name, std::strerror(errno));
  if (errno == EPIPE) throw OutputClosed(message);
  throw ResourceError(message);
}

void write_stream(std::FILE* stream, std::string_view name, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) fail_to_write(name);
}

void produce_into(const std::filesystem::path& path, const std::string& name,
                  const std::function<void(const Sink&)>& produce) {
  const auto close = [](std::FILE* stream) { std::fclose(stream); };
  std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "wbe"), close);
  if (!file) throw UsageError(fmt::format("cannot create {}: {}; give another path to -o", name, std::strerror(errno)));
  produce([&](std::string_view text) { write_stream(file.get(), name, text); });
  if (std::fclose(file.release()) != 0) fail_to_write(name);
}

}  // namespace

void write_standard_output(std::string_view text) {
  try {
    write_stream(stdout, "standard output", text);
  } catch (const Error&) {
    std::clearerr(stdout);  // the exception reports it, so the check at exit must not
    throw;
  }
}

void write_output(const std::filesystem::path& path, const std::function<void(const Sink&)>& produce) {
  if (path == "-") return produce(write_standard_output);

  // Renaming would replace a link, a pipe or a device, where the user means to write through it.
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::symlink_status(path, ignored);
  if (exists(status) && !is_regular_file(status)) return produce_into(path, path.string(), produce);

  base::Replacement replacement(path);
  produce_into(replacement.draft(), path.string(), produce);
  replacement.commit(base::Durability::process);
}

}  // namespace plenum::trace
