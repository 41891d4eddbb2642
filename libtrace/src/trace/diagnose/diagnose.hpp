#pragma once

#include <string>
#include <vector>

#include "trace/diagnose/accountant.hpp"
#include "trace/diagnose/excerpts.hpp"
#include "trace/diagnose/mpi_waits.hpp"
#include "trace/diagnose/phases.hpp"
#include "trace/diagnose/pool_runs.hpp"
#include "trace/diagnose/single_calls.hpp"
#include "trace/diagnose/small_reads.hpp"
#include "trace/diagnose/time_order.hpp"
#include "trace/output/json_writer.hpp"
#include "trace/views/views.hpp"

namespace plenum::trace {

/// Takes every row of a trace once, in bounded memory, and then says what to fix.
class Diagnoser {
 public:
  Diagnoser(const Summary& summary, const Network& network, std::size_t room = Excerpts::default_room);
  Diagnoser(const Diagnoser&) = delete;
  Diagnoser& operator=(const Diagnoser&) = delete;

  /// The columns that add() reads.
  static ColumnSet columns() { return column::all; }
  void add(const EventTable& table);
  Diagnosis finish();

 private:
  void add_in_order(const EventTable& table);

  RunFacts facts_;
  TimeOrder order_;
  Excerpts excerpts_;
  Phases phases_;
  PoolRuns pool_runs_;
  SingleCalls single_calls_;
  SmallReads small_reads_;
  MpiWaits mpi_waits_;
  Places places_;
  Accountant accountant_;
};

/// Writes the fields of a finding into an open JSON object.
void write_finding(JsonWriter& json, const Summary& summary, const Finding& finding);

/// The same for where the time went.
void write_time(JsonWriter& json, const Diagnosis& diagnosis);

/// Writes where the time went, and the findings on the request's objects and ranks, and returns the notes.
std::vector<std::string> print_diagnosis(Trace& trace, const ViewRequest& request, const Network& network);

}  // namespace plenum::trace
