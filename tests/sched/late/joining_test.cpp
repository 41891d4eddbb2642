// Real jobs that write an invitation, the workers that take it up, and peers that get something wrong.

#include "caller.hpp"
#include "dsm/protocol/envelope.hpp"
#include "fixture.hpp"

#include <fmt/format.h>
#include <openssl/x509.h>

#include <fstream>
#include <list>
#include <set>

namespace plenum::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Joining : public LateWorkers {
 protected:
  /// Returns once it has written its invitation.
  RunningJob& invite(Words scenario, const std::string& options = {}, int ranks = 0) {
    scenario.insert(scenario.begin(), "sched_grower");
    Job grower = with_one_output(job(scenario, ranks, "invite=" + invitation + " " + options));
    grower.environment.emplace_back("SAY_READY=1");
    jobs.emplace_back(grower).wait_for_output("ready");
    return jobs.back();
  }
  Job worker(const Words& flags = {"--allow-shipped-code"}, const std::string& file = {}) const {
    Job worker = job({"plenum-worker", "--join", file.empty() ? invitation : file, "--name", "far", "--workers", "1"});
    worker.command.insert(worker.command.end(), {"--label", "gpu"});
    worker.command.insert(worker.command.end(), flags.begin(), flags.end());
    return worker;
  }
  /// All that the job has said, once a worker has seen it to its end.
  std::string finish(RunningJob& grower, const Words& flags = {"--allow-shipped-code"}) {
    const Outcome helped = run(worker(flags)), outcome = grower.wait();
    EXPECT_EQ(helped.status, 0) << helped;
    EXPECT_EQ(outcome.status, 0) << outcome;
    return outcome.out;
  }
  std::string copy_with(const std::function<void(sched::Ticket&)>& change) const {
    sched::Ticket ticket = sched::read_invitation(invitation);
    change(ticket);
    sched::write_record(scratch / "copy", sched::record_of(ticket));
    return scratch / "copy";
  }
  Caller& call(bool greets = true) {
    Caller& caller = callers.emplace_back(sched::read_invitation(invitation));
    EXPECT_TRUE(caller.shake_hands());
    if (greets) caller.send(sched::Hello{.machine = "odd", .token = callers.size()});
    return caller;
  }

  const std::string invitation = scratch / "invitation";
  std::list<RunningJob> jobs;
  std::list<Caller> callers;
};

TEST_F(Joining, AWorkerTakesPartInEveryKindOfRunAndKeepsWhatItHasRead) {
  for (const auto& [ranks, options] : {std::pair(0, ""), std::pair(4, "servers=2")}) {
    EXPECT_EQ(finish(invite({"kinds"}, options, ranks)),
              "ready\nspelt alike, and combined by the worker\n2047 nodes, some by the worker\n"
              "streamed 100 results\n0 wrong\n0 wrong\nsaw 0 0 7 8\n");
    EXPECT_FALSE(std::filesystem::exists(invitation));
  }
}

TEST_F(Joining, ATraceHasAWorkersChunksAndAccessesButNotTheKey) {
  RunningJob& grower = invite({"labelled"}, "trace=" + scratch / "traces");
  const sched::Ticket ticket = sched::read_invitation(invitation);
  const Outcome helped = run(worker()), outcome = grower.wait();
  EXPECT_THAT(outcome.out, HasSubstr("0 failed, 0 untouched"));
  const auto view = [&](const Words& words) {
    Job tool = job({"plenum-trace"});
    tool.command.insert(tool.command.end(), words.begin(), words.end());
    tool.command.push_back(scratch / "traces");
    Outcome shown = run(tool);
    EXPECT_EQ(shown.status, 0) << shown;
    return shown;
  };
  const app::Json late = view({"tasks", "--json"}).json()["workers"].items().back();
  EXPECT_EQ(late["rank"].count(), 1);
  EXPECT_EQ(late["tasks_committed"].count(), 1000);
  EXPECT_GT(late["chunks"].count(), 0);
  const app::Json summary = view({"summary", "--json"}).json();
  EXPECT_TRUE(summary["complete"].boolean());
  std::map<std::string, std::uint64_t> accesses;
  for (const app::Json& object : summary["objects"].items())
    accesses[object["path"].text()] = object["inter_group"].count();
  EXPECT_EQ(accesses["input"], 2000);
  EXPECT_EQ(accesses["output"], 1000);
  EXPECT_EQ(view({"summary", "--rank", "1", "--json"}).json()["objects"].items().size(), 4);
  view({"diagnose"});
  view({"report", "-o", scratch / "report.html"});

  std::string all = outcome.out + helped.out + helped.err;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path()))
    all += entry.is_regular_file() ? read_file(entry.path()) : "";
  EXPECT_THAT(all, AllOf(Not(HasSubstr(sched::record_of(ticket)["key"])),
                         Not(HasSubstr(std::string(ticket.key.secret.begin(), ticket.key.secret.end())))));
}

TEST_F(Joining, AWorkerRunsOnlyTheCodeThatItsOwnerAllows) {
  RunningJob& grower = invite({"labelled"});
  RunningJob wary(with_one_output(worker({})));
  wary.wait_for_output("declines a job: it lacks the job's plugin");
  EXPECT_THAT(finish(grower, {"--plugin", WAVE_PLUGIN}),
              AllOf(HasSubstr("far declined: it lacks the job's plugin"), HasSubstr("0 failed, 0 untouched")));
  EXPECT_EQ(wary.wait().status, 0);
}

TEST_F(Joining, AWorkerComesAgainAfterATaskHasKilledIt) {
  EXPECT_THAT(finish(invite({"crash"}, "trace=" + scratch / "traces")),
              HasSubstr("1 failed, 1 untouched; 555: 2 workers died while running it\n"));
  const app::Json tasks = run(job({"plenum-trace", "tasks", "--json", scratch / "traces"})).json();
  std::multiset<std::string> changes;
  for (const app::Json& row : tasks["changes"].items()) changes.insert(row["change"].text());
  EXPECT_EQ(changes.count("lost"), 2);
}

TEST_F(Joining, ARunThatNeedsAWorkerWaitsForSixLeases) {
  const Outcome outcome = run(job({"sched_grower", "required"}, 0, "lease=50ms invite=" + invitation));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("has taken up the invitation for 0.3 s"));
  EXPECT_THAT(run(job({"sched_grower", "required"})).err, HasSubstr("none is asked for"));
}

TEST_F(Joining, ARaceCheckSaysThatItLeavesOutAWorkersTasks) {
  finish(invite({"labelled"}, "trace_mode=exact trace=" + scratch / "traces"));
  EXPECT_THAT(run(with_one_output(job({"plenum-trace", "races", scratch / "traces"}))).out,
              HasSubstr("The tasks of late workers were not checked"));
}

TEST_F(Joining, AnInvitationMustBePrivateCurrentAndWhole) {
  RunningJob& grower = invite({"labelled"});
  const auto refusal = [&](const std::string& file, int status) {
    const Outcome outcome = run(worker({}, file));
    EXPECT_EQ(outcome.status, status) << outcome;
    return outcome.err;
  };
  EXPECT_THAT(refusal(copy_with([](auto& ticket) { ticket.key.secret[5] ^= 1; }), 1), HasSubstr("the key is wrong"));
  EXPECT_THAT(refusal(copy_with([](auto& ticket) { ticket.key = sched::random_key(); }), 1), HasSubstr("an old one"));
  const std::string copy = copy_with([](auto&) {});
  std::filesystem::permissions(copy, std::filesystem::perms::group_read, std::filesystem::perm_options::add);
  EXPECT_THAT(refusal(copy, 2), HasSubstr("others can read"));
  std::filesystem::resize_file(copy_with([](auto&) {}), std::filesystem::file_size(invitation) - 5);
  EXPECT_THAT(refusal(copy, 2), HasSubstr("no line 'key=' with 64"));
  EXPECT_THAT(refusal(scratch / "none", 2), HasSubstr("no such file"));
  EXPECT_THAT(run(job({"sched_grower", "labelled"}, 0, "invite=" + invitation)).err,
              HasSubstr("is a running job's invitation"));
  EXPECT_THAT(finish(grower), AllOf(HasSubstr("127.0.0.1 has a wrong key"),
                                    HasSubstr("127.0.0.1 has an old invitation"), HasSubstr("0 failed, 0 untouched")));

  for (const char* text : {"results", "#pragma once\n"}) {
    std::ofstream(invitation) << text;
    EXPECT_THAT(run(job({"sched_grower", "labelled"}, 0, "invite=" + invitation)).err, HasSubstr("is no invitation"));
    EXPECT_EQ(read_file(invitation), text);
  }
}

TEST_F(Joining, APeerThatGetsSomethingWrongIsDroppedWithTheReasonAndTheJobGoesOn) {
  RunningJob& grower = invite({"labelled"}, "lease=2s");
  Caller mute(sched::read_invitation(invitation)), clear(sched::read_invitation(invitation));
  Caller &shy = call(false), &silent = call();
  clear.write(std::as_bytes(std::span("GET / HTTP/1.1\r\n\r\n")));
  EXPECT_EQ(clear.reason(), "none");

  const auto after = [&](const sched::Frame& frame, bool greets = true) {
    call(greets).send(frame);
    return callers.back().reason();
  };
  EXPECT_THAT(after(sched::Hello{.version = 999}, false), HasSubstr("the worker speaks protocol 999"));
  EXPECT_THAT(after(sched::Hello{.machine = "a\nb"}, false), HasSubstr("a name or a label"));
  EXPECT_THAT(after(sched::Beat{}, false), HasSubstr("no greeting"));
  EXPECT_THAT(after(sched::Welcome{}), HasSubstr("only a server may send"));
  EXPECT_THAT(after(sched::Fetch{}), HasSubstr("not offered"));
  Buffer stream;
  dsm::seal(stream, dsm::message::Abandon{"no reason"});
  EXPECT_THAT(after(sched::Stream{stream}), HasSubstr("not one that an outsider may send"));

  Caller& reader = call();
  stream.clear();
  dsm::seal(stream, dsm::message::Lookup{0, "input"});
  reader.send(sched::Stream{stream});
  dsm::Inbox inbox;
  inbox.stream().append(reader.await<sched::Stream>().value().bytes);
  const dsm::Slab beyond{999, {2, 1, 1, 1}, {1}};
  stream.clear();
  dsm::seal(stream, dsm::message::Read{dsm::unseal<dsm::message::Found>(inbox.next().value()).object.id, 0,
                                       std::as_bytes(std::span(&beyond, 1))});
  reader.send(sched::Stream{stream});
  EXPECT_THAT(reader.reason(), HasSubstr("elements that its array lacks"));

  const std::array<std::uint32_t, 2> oversized{1U << 31, 0}, cut{100, 0};
  call().write(std::as_bytes(std::span(oversized)));
  EXPECT_THAT(callers.back().reason(), HasSubstr("a frame is too long"));
  call().write(std::as_bytes(std::span(cut)));
  callers.back().stop_writing();
  grower.wait_for_output("odd hung up within a frame");

  Caller& stale = call();
  stale.await<sched::Welcome>().value();
  const std::uint64_t token = callers.size();
  call(false).send(sched::Hello{.machine = "odd", .token = token});
  EXPECT_EQ(stale.reason(), "has come again on a new connection");

  EXPECT_EQ(mute.reason(), "none");
  EXPECT_EQ(shy.reason(), "did not greet in time");
  EXPECT_EQ(silent.reason(), "was silent for a lease");
  callers.clear();
  EXPECT_THAT(finish(grower), AllOf(HasSubstr("does not speak TLS"), HasSubstr("did not greet in time"),
                                    HasSubstr("0 failed, 0 untouched")));
}

TEST_F(Joining, ACrowdThatSaysNothingKeepsNoWorkerOut) {
  RunningJob& grower = invite({"labelled"});
  const sched::Ticket ticket = sched::read_invitation(invitation);
  for (int i = 0; i < 200; ++i) callers.emplace_back(ticket);
  EXPECT_THAT(finish(grower), HasSubstr("0 failed, 0 untouched"));
}

TEST_F(Joining, AWorkerRefusesAServerThatShowsACertificateInPlaceOfTheKey) {
  EVP_PKEY* key = nullptr;
  EVP_PKEY_CTX* maker = EVP_PKEY_CTX_new_id(EVP_PKEY_ED25519, nullptr);
  ASSERT_TRUE(EVP_PKEY_keygen_init(maker) == 1 && EVP_PKEY_keygen(maker, &key) == 1);
  X509* certificate = X509_new();
  X509_gmtime_adj(X509_getm_notBefore(certificate), -60);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 600);
  SSL_CTX* context = SSL_CTX_new(TLS_method());
  ASSERT_TRUE(X509_set_pubkey(certificate, key) == 1 && X509_sign(certificate, key, nullptr) > 0 &&
              SSL_CTX_use_certificate(context, certificate) == 1 && SSL_CTX_use_PrivateKey(context, key) == 1);

  const base::Descriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address = on_loopback(0);
  socklen_t size = sizeof address;
  auto* const place = reinterpret_cast<sockaddr*>(&address);
  ASSERT_TRUE(bind(listener.get(), place, size) == 0 && listen(listener.get(), 1) == 0 &&
              getsockname(listener.get(), place, &size) == 0);
  sched::write_record(invitation, sched::record_of({{{"127.0.0.1", ntohs(address.sin_port)}}, sched::random_key()}));
  RunningJob duped(worker());
  const base::Descriptor connection(accept(listener.get(), nullptr, nullptr));
  SSL* tls = SSL_new(context);
  SSL_set_fd(tls, connection.get());
  EXPECT_LE(SSL_accept(tls), 0);
  EXPECT_THAT(duped.wait().err, HasSubstr("does not hold the invitation's key"));
  SSL_free(tls);
  SSL_CTX_free(context);
  X509_free(certificate);
  EVP_PKEY_free(key);
  EVP_PKEY_CTX_free(maker);
}

}  // namespace
}  // namespace plenum::test
