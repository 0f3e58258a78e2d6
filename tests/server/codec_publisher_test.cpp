#include <roomwire/base/detail/completes.hpp>
#include <roomwire/server/codec_publisher.hpp>

#include <memory>
#include <optional>
#include <string>

#include "server/fixture.hpp"
#include "support/vectors.hpp"

namespace codec_publisher_test {

using namespace server_fixture;

/// The payload is the event's name.
struct naming_codec {
  static constexpr std::string_view capability = "names:1";
  static constexpr std::uint8_t schema = 1;

  bool encode(std::string& out, std::string_view event, json::view /*data*/) {
    ++encodes;
    out += event == "huge" ? std::string(max_message_bytes, 'x') : event;
    if (event == "throw") throw std::runtime_error{"codec"};
    return event != "decline";
  }

  int encodes = 0;
};

/// The payload is the number of frames that this connection has been sent.
struct counting_codec : naming_codec {
  using naming_codec::encode;

  struct state {
    std::uint8_t schema = 2;
    char sent = 0;
  };

  std::optional<state> attach(const connection& client) const {
    log->push_back("attach " + std::to_string(client.number()));
    if (client.has_capability("throw")) throw std::runtime_error{"attach"};
    return client.has_capability("names:2") ? std::optional{state{}} : std::nullopt;
  }

  bool encode(std::string& out, std::string_view event, json::view /*data*/, state& own) const {
    if (event == "decline") return false;
    out.append(event == "huge" ? max_message_bytes : 1, ++own.sent);
    if (event == "throw") throw std::runtime_error{"codec"};
    return true;
  }

  void detach(const connection& client, state& /*own*/) const {
    log->push_back("detach " + std::to_string(client.number()));
  }

  lines* log = nullptr;
};

struct bare_codec : naming_codec {
  struct state {};
  bool encode(std::string& out, std::string_view event, json::view data, state& own);
};
struct misshapen_attach : bare_codec {
  state attach(const connection& client);
};
struct misshapen_detach : bare_codec {
  void detach(state& own);
};
static_assert(stateful_codec<bare_codec, connection>);
static_assert(!codec_for<misshapen_attach, connection> && !codec_for<misshapen_detach, connection>);

/// Binary frames in hex, a `wire-id` as "topic=id", and an envelope as its event.
lines summary(peer& client) {
  lines all;
  for (const recorded_message& out : client.socket.take()) {
    if (out.kind == message_kind::binary) {
      all.push_back(support::to_hex(out.bytes));
    } else if (const auto text = json::parse(out.bytes); text && (*text)["type"].is("wire-id")) {
      all.push_back((*text)["topic"].as_string().value() + "=" + std::string{(*text)["id"].str()});
    } else if (text) {
      all.push_back((*text)["event"].as_string().value());
    }
  }
  return all;
}

struct subscriber : peer {
  subscriber(named_hub& server, std::initializer_list<std::string_view> tokens) : peer{server} {
    hello(tokens);
    ask("subscribe", "t");
  }
};

struct stateful_room {
  lines log;
  named_hub server{seed{1}, {.max_backpressure = 100}};
  codec_publisher<counting_codec> events{server, {{}, &log}};
  subscriber ann{server, {"names:1", "names:2"}};
};

TEST_CASE("a stateless codec encodes once for all who want binary, and not at all for none") {
  named_hub server{seed{1}};
  codec_publisher<naming_codec> events{server};
  subscriber plain{server, {}};
  events.publish("t", "a", json::literal("1")).value();
  CHECK(events.codec().encodes == 0);

  subscriber ann{server, {"names:1"}};
  subscriber bob{server, {"names:1"}};
  events.publish("t", "b").value();
  CHECK(events.codec().encodes == 1);
  CHECK(plain.heard() == lines{envelope_of("t", "a", "1", 1), envelope_of("t", "b", "null", 2)});
  CHECK(ann.socket.take() ==
        std::vector<recorded_message>{
            {message_kind::text, false, R"({"type":"wire-id","topic":"t","id":1})"},
            {message_kind::binary, false, support::from_hex("03 01 01 02 62")}});

  events.publish("t", "c", {}, {.sequenced = false, .except = ann.id}).value();
  CHECK(summary(bob) == lines{"t=1", "0301010262", "0301010063"});
  CHECK(summary(ann).empty());
  CHECK(server.stats().publishes == 3);
}

TEST_CASE("a codec with no attach starts each connection from a default state") {
  // Nested, so that the publisher is named before the state's initialiser can be used.
  struct game {
    struct codec : naming_codec {
      struct state {
        char next = 5;
      };
      static bool encode(std::string& out, std::string_view /*event*/, json::view /*data*/,
                         state& own) {
        out += own.next++;
        return true;
      }
    };
    named_hub server{seed{1}};
    codec_publisher<codec> events{server};
  } room;
  subscriber ann{room.server, {"names:1"}};
  room.events.publish("t", "a").value();
  subscriber bob{room.server, {"names:1"}};
  room.events.publish("t", "b").value();
  CHECK(summary(ann) == lines{"t=1", "0301010105", "0301010206"});
  CHECK(summary(bob) == lines{"t=1", "0301010205"});
}

TEST_CASE("an event that a stateless codec declines, fails on or overfills goes as JSON") {
  named_hub server{seed{1}};
  codec_publisher<naming_codec> events{server};
  subscriber ann{server, {"names:1"}};
  subscriber bob{server, {"names:1"}};
  events.publish("t", "decline").value();
  CHECK_THROWS_WITH(events.publish("t", "throw"), "codec");
  events.publish("t", "huge").value();
  events.publish("t", "a").value();
  CHECK(summary(bob) == lines{"decline", "throw", "huge", "t=1", "0301010461"});
  CHECK(events.codec().encodes == 4);
}

TEST_CASE("topic ids count from 1 across codecs, outlive an unsubscribe, and have a cap") {
  lines log;
  named_hub server{seed{1}, {.max_topic_ids = 2}};
  codec_publisher<naming_codec> events{server};
  codec_publisher<counting_codec> others{server, {{}, &log}};
  subscriber ann{server, {"names:1", "names:2"}};
  events.send(ann.id, "u", "a").value();
  others.publish("t", "b").value();
  ann.ask("unsubscribe", "t");
  ann.ask("subscribe", "t");
  events.publish("t", "c").value();
  events.send(ann.id, "v", "d").value();
  others.send(ann.id, "v", "e").value();
  others.send(ann.id, "u", "f").value();
  CHECK(summary(ann) ==
        lines{"u=1", "0301010061", "t=2", "0302020101", "0301020163", "d", "e", "0302010002"});

  ann.hello({});
  events.publish("t", "g").value();
  CHECK(summary(ann) == lines{"g"});
}

TEST_CASE("after a dropped wire-id or stateless frame the next is binary, and decodes") {
  named_hub server{seed{1}};
  codec_publisher<naming_codec> events{server};
  subscriber ann{server, {"names:1"}};
  drop_next(ann, "wire-id");
  events.publish("t", "a").value();
  events.publish("t", "b").value();
  drop_next(ann, "c");
  events.publish("t", "c").value();
  events.publish("t", "d").value();
  CHECK(summary(ann) == lines{"t=1", "0301010262", "0301010464"});
}

TEST_CASE("state is attached once at first use, spans topics, and is detached after on_close") {
  stateful_room room;
  room.server.on_close([&](auto&&...) { room.log.emplace_back("close"); });
  CHECK(room.log.empty());
  room.events.publish("t", "a").value();
  room.events.publish("t", "decline").value();
  room.events.send(room.ann.id, "u", "b").value();
  subscriber late{room.server, {"names:1", "names:2"}};
  room.events.publish("t", "c").value();
  CHECK(summary(room.ann) ==
        lines{"t=1", "0302010101", "decline", "u=2", "0302020002", "0302010303"});
  CHECK(summary(late) == lines{"t=1", "0302010301"});

  room.ann.close();
  CHECK(room.log == lines{"attach 1", "attach 2", "close", "detach 1"});
  CHECK(reading(room.server, "codec.names:1.states") == 1);
  CHECK(room.events.send(room.ann.id, "t", "d").value() == send_status::closed);
}

TEST_CASE("connections that are given no state share one stateless encoding") {
  stateful_room room;
  subscriber old{room.server, {"names:1"}};
  subscriber broken{room.server, {"names:1", "names:2", "throw"}};
  CHECK_THROWS_WITH(room.events.publish("t", "a"), "attach");
  room.events.publish("t", "b").value();
  CHECK(summary(old) == lines{"t=1", "0301010161", "0301010262"});
  CHECK(summary(broken) == lines{"t=1", "0301010161", "0301010262"});
  CHECK(room.events.codec().encodes == 2);
  broken.close();
  CHECK(room.log == lines{"attach 1", "attach 2", "attach 3"});
}

TEST_CASE("a lost stateful frame poisons that connection alone, which gets the event as JSON") {
  stateful_room room;
  subscriber bob{room.server, {"names:1", "names:2"}};
  drop_next(room.ann, GENERATE("wire-id", "\x03\x02"));
  room.events.publish("t", "a").value();
  room.ann.hello({"names:1", "names:2"});
  room.events.publish("t", "b").value();
  lines heard = summary(room.ann);
  std::erase(heard, "t=1");
  CHECK(heard == lines{"a", "b"});
  CHECK(summary(bob) == lines{"t=1", "0302010101", "0302010202"});

  room.ann.close();
  CHECK(room.log == lines{"attach 1", "detach 1", "attach 2"});
  CHECK(reading(room.server, "codec.names:1.poisonings") == 1);
}

TEST_CASE("a stateful encode that throws or overfills poisons too") {
  stateful_room room;
  const std::string event = GENERATE("throw", "huge");
  CHECK(detail::completes([&] { room.events.publish("t", event).value(); }) == (event == "huge"));
  room.events.publish("t", "a").value();
  CHECK(summary(room.ann) == lines{event, "a"});
}

TEST_CASE("falling behind costs events, but not the state") {
  stateful_room room;
  room.events.publish("t", "a").value();
  fall_behind(room.server, room.ann);
  room.events.publish("t", "b").value();
  CHECK(room.events.send(room.ann.id, "t", "c").value() == send_status::dropped);
  room.ann.drain();
  room.events.publish("t", "d").value();
  CHECK(summary(room.ann) == lines{"t=1", "0302010101", "0302010302"});
}

TEST_CASE("a publisher that goes first detaches the states that it has") {
  lines log;
  named_hub server{seed{1}};
  auto events = std::make_unique<codec_publisher<counting_codec>>(server, counting_codec{{}, &log});
  const subscriber ann{server, {"names:1", "names:2"}};
  events->publish("t", "a").value();
  events.reset();
  CHECK(log == lines{"attach 1", "detach 1"});
}

TEST_CASE("a codec's frames and their JSON fallbacks are compressed only if they opt in") {
  stateful_room room;
  const auto send_each_way = [&](std::optional<bool> compress) {
    for (const char* event : {"a", "decline"}) {
      room.events.publish("t", event, {}, {.compress = compress}).value();
      room.events.send(room.ann.id, "t", event, {}, {compress}).value();
    }
    return compression_of(room.ann);
  };
  CHECK(send_each_way(true) == "01111");
  CHECK(send_each_way({}) == "0000");
}

}  // namespace codec_publisher_test
