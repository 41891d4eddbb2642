#pragma once

#include "process.hpp"

namespace plenum::launcher {

/// A command line, sorted by whom each word is for.
struct Arguments {
  Words own, launcher, program;
};

/// `words` are those after this program's name.
Arguments sort_arguments(const Words& words);

/// The launcher's flags, without those that say which hosts to use.
Words without_hosts(const Words& flags);

}  // namespace plenum::launcher
