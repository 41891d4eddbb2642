// libFuzzer's way in to all that reads a late worker's bytes. Its last argument is the folder of the corpus.

#include "base/file.hpp"
#include "harbour.hpp"

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  int number = 0;
  for (const plenum::Buffer& input : plenum::sched::sound_inputs())
    plenum::File::create(corpus / ("sound-" + std::to_string(number++))).write(0, input);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  plenum::sched::endure(std::as_bytes(std::span(data, size)));
  return 0;
}
