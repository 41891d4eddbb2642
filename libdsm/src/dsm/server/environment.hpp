#pragma once

#include "dsm/service/service.hpp"

#include <string>

namespace plenum::dsm {

/// What a server needs from the process that it runs in.
class Environment {
 public:
  virtual Scratch& scratch(int rank) = 0;
  virtual void wake() = 0;
  /// Ends a rank of this domain. Its departure is reported to the server once it is dead.
  virtual void kill(int rank, const std::string& reason) = 0;
  /// Tells the user why the job failed. It is called once in the job, unless servers are lost.
  virtual void report(const std::string& failure) = 0;
  /// Tells the user why a job that may yet go on stands still.
  virtual void warn(const std::string& text) = 0;
  /// It is asked for once.
  virtual Reception take_reception() { return {}; }

 protected:
  ~Environment() = default;
};

}  // namespace plenum::dsm
