#include <string>
#include <string_view>

#include "client/script.hpp"

namespace client_tests::refusals {

struct refused_script : script {
  refused_script() {
    it.on_refusal([this](const refusal& no) {
      note(std::string{no.service} + " " + std::string{name_of(no.cause)} + " " +
           std::string{no.reason});
    });
    it.on_refusal_ended(
        [this](const request_name& asked) { note(std::string{asked.service} + " ended"); });
  }

  void refuse(std::string_view service, std::string_view wants, std::string_view cause,
              std::string_view topic = "b") {
    say(control_frame("refused")
            .add("topic", topic)
            .add("service", service)
            .add("wants", wants)
            .add("cause", cause)
            .add("reason", "WHY")
            .str());
  }

  void end(std::string_view service, std::string_view wants) {
    say(control_frame("refusal-ended")
            .add("topic", "b")
            .add("service", service)
            .add("wants", wants)
            .str());
  }
};

TEST_CASE("a refusal is told and can be looked up, until it ends or the connection is new") {
  refused_script run;
  run.open();
  run.refuse("cursor", "write", "full");
  run.refuse("presence", "watch", "of a later protocol");
  run.refuse("cursor", "of a later protocol", "denied");
  CHECK(run.told() == lines{"cursor full WHY", "presence denied WHY"});
  CHECK(run.it.refusal_of({"b", "cursor", roomwire::access::write}).value().cause ==
        refusal_cause::full);
  CHECK_FALSE(run.it.refusal_of({"b", "cursor", roomwire::access::watch}));

  for (int twice = 0; twice < 2; ++twice) run.end("cursor", "write");
  CHECK(run.told() == lines{"cursor ended"});
  CHECK_FALSE(run.it.refusal_of({"b", "cursor", roomwire::access::write}));
  run.reopen();
  CHECK(run.told() == lines{"presence ended"});
  CHECK_FALSE(run.it.refusal_of({"b", "presence", roomwire::access::watch}));
}

TEST_CASE("a subscribe that was denied may be granted under the same ref") {
  refused_script run;
  const auto room = run.follow("b");
  run.open();
  const std::string_view reason = GENERATE(denial::internal_error, denial::rate_limited);
  run.refuse("hub", "subscribe", "failed");
  run.say(control_frame("subscribe-denied")
              .add("topic", "b")
              .add("ref", 1)
              .add("reason", reason)
              .str());
  run.end("hub", "subscribe");
  CHECK_FALSE(room.is_acknowledged());
  run.say(R"({"type":"subscribed","topic":"b","ref":1,"epoch":5})");
  CHECK(room.is_acknowledged());
  run.wait(1min);
  CHECK(run.sent().empty());
  CHECK(run.it.stats().gaps == 0);
}

TEST_CASE("a subscription that is taken away and given back has a gap") {
  refused_script run;
  const auto room = run.follow("b");
  run.open();
  run.say(R"({"type":"subscribed","topic":"b","ref":1,"epoch":5})");
  run.refuse("hub", "subscribe", "denied");
  CHECK_FALSE(room.is_acknowledged());
  run.end("hub", "subscribe");
  CHECK(room.is_acknowledged());
  CHECK(run.told() == lines{"hub denied WHY", "gap b", "hub ended"});
}

TEST_CASE("a server cannot make a client keep refusals without end") {
  refused_script run;
  run.open();
  run.refuse(std::string(2000, 's'), "watch", "denied");
  for (int i = 0; i < 4100; ++i) run.refuse("cursor", "watch", "denied", std::to_string(i));
  CHECK(run.told().size() == 4096);
  CHECK(run.it.stats().refused == 4);
}

}  // namespace client_tests::refusals
