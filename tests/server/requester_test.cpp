#include <roomwire/server/requester.hpp>

#include <optional>
#include <string>

#include "server/fixture.hpp"

namespace requester_test {

using namespace server_fixture;

struct questions {
  explicit questions(const requester_options& options = {}) : asker{server, options} {}

  void ask(const peer& client, std::optional<duration> timeout = {}) {
    const auto note = [this](const client_reply& reply) {
      outcomes.push_back(reply.data ? std::string{reply.data->str()}
                                    : reply.data.error().message + reply.rejection);
    };
    asker.request(client.id, "whoami", {}, note, timeout).value();
  }

  lines outcomes;
  named_hub server{seed{1}, {.max_backpressure = 100}};
  requester asker;
  peer ann{server};
};

TEST_CASE("a request is settled once, by a reply from its own connection with its own ref") {
  questions room;
  host_log host{room.server};
  peer bob{room.server};
  host.take();
  for (int i = 0; i < 3; ++i) room.ask(room.ann);
  CHECK(room.ann.socket.take().at(0) ==
        recorded_message{message_kind::text, false,
                         R"({"type":"request","ref":1,"event":"whoami","data":null})"});

  bob.say(R"({"type":"reply","ref":1,"data":"forged"})");
  room.ann.say(R"({"type":"reply","ref":"1","data":"string"})");
  room.ann.say(R"({"type":"reply","ref":2,"data":1,"error":": no"})");
  room.ann.say(R"({"type":"reply","ref":1,"data":{"id":7},"error":false})");
  room.ann.say(R"({"type":"reply","ref":1,"data":"again"})");
  room.ann.say(R"({"type":"reply","ref":3})");
  room.ann.say(R"({"type":"reply"})");
  CHECK(room.outcomes == lines{"the client refused: no", R"({"id":7})", "null"});
  CHECK(host.take() == lines{R"({"type":"reply"})"});
  CHECK_FALSE(room.server.next_deadline());
}

TEST_CASE("a request times out after five seconds, or its own time, and a late reply is dropped") {
  questions room;
  room.ask(room.ann);
  room.ask(room.ann, 20ms);
  run_until(room.server, 20);
  CHECK(room.outcomes == lines{"request timed out"});
  CHECK(room.server.next_deadline() == at(5000));
  run_until(room.server, 5000);
  room.ann.say(R"({"type":"reply","ref":1})");
  CHECK(room.outcomes == lines(2, "request timed out"));
  CHECK(code_of(room.asker.request(room.ann.id, "e", {}, {}, 0s)) == errc::invalid_option);
}

TEST_CASE("a close fails what is pending, and any later request") {
  questions room;
  room.ask(room.ann);
  room.ask(room.ann);
  room.ann.close();
  room.ask(room.ann);
  CHECK(room.outcomes == lines(3, "connection closed"));
  CHECK(reading(room.server, "requests.pending") == 0);
  CHECK_FALSE(room.server.next_deadline());
}

TEST_CASE("a request fails at once at the cap, or for a connection that is behind") {
  questions room{{.max_pending = 1}};
  peer slow{room.server};
  fall_behind(room.server, slow);
  room.ask(room.ann);
  room.ask(room.ann);
  room.ask(slow);
  CHECK(room.outcomes == lines{"the connection is at max_pending requests",
                               "the connection is too far behind to take a request"});
  CHECK(reading(room.server, "requests.pending") == 1);
}

TEST_CASE("a reply may come from inside the send, and its handler may ask again") {
  questions room{{.max_pending = 1}};
  room.ann.socket.on_send([&](const recorded_message& out) {
    const json::view ref = json::parse(out.bytes).value()["ref"];
    room.ann.say(control_frame("reply").add("ref", ref).add("data", ref).str());
    return true;
  });
  room.asker.request(room.ann.id, "e", {}, [&](auto&) { room.ask(room.ann); }).value();
  CHECK(room.outcomes == lines{"2"});
}

}  // namespace requester_test
