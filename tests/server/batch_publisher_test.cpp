#include <roomwire/server/batch_publisher.hpp>

#include <string>
#include <vector>

#include "server/fixture.hpp"

namespace batch_publisher_test {

using namespace server_fixture;

struct batch_room {
  batch_room() {
    ann.hello({"batch"});
    subscribe(ann, "u");
    subscribe(ann, "t");
  }

  named_hub server{seed{1}};
  batch_publisher batches{server};
  peer ann{server};
};

TEST_CASE("each subscriber gets its own share of a batch, in one frame if it can take that") {
  batch_room room;
  peer bob{room.server};
  bob.hello({"batch"});
  subscribe(bob, "u");
  peer old{room.server};
  subscribe(old, "t");
  subscribe(old, "u");

  room.batches.publish({{"t", "a", json::literal("1")}, {"u", "b"}, {"v", "c"}, {"t", "d"}})
      .value();
  const lines all{envelope_of("t", "a", "1", 1), envelope_of("u", "b", "null", 1),
                  envelope_of("t", "d", "null", 2)};
  CHECK(room.ann.heard() == lines{batch_of(all)});
  CHECK(bob.heard() == lines{batch_of({all[1]})});
  CHECK(old.heard() == all);
  CHECK(room.server.stats().publishes == 4);
  CHECK(room.server.stats().topics == 2);
}

TEST_CASE(
    "of events with one key the last is published, at its own place, and the rest take no seq") {
  batch_room room;
  room.batches
      .publish({{"t", "a", {}, "key"},
                {"t", "b", {}, "", {.spread_ms = 5}},
                {"t", "c", {}, "", {.except = room.ann.id}},
                {"u", "d", {}, "key", {.sequenced = false}}})
      .value();
  CHECK(room.ann.heard() ==
        lines{batch_of({envelope_of("t", "b", "null", 1), envelope_of("u", "d")})});
}

TEST_CASE("an empty batch, or one with a bad event, sends nothing") {
  batch_room room;
  room.batches.publish({}).value();
  CHECK(code_of(room.batches.publish({{"t", "a"}, {"t", "\""}})) == errc::invalid_name);
  CHECK(room.ann.heard().empty());
  CHECK(room.server.stats().publishes == 0);
}

TEST_CASE("a batch is split under the size that clients discard, and a revoke stops the rest") {
  batch_room room;
  const json::text third = filler(max_message_bytes / 3);
  const std::vector<batched_event> events{{"t", "a", third}, {"u", "b", third}, {"t", "c", third}};
  room.batches.publish(events).value();
  const lines frames = room.ann.heard();
  REQUIRE(frames.size() == 2);
  CHECK(frames[0].size() <= max_message_bytes);
  CHECK((frames[1] == batch_of({envelope_of("t", "c", third.str(), 2)})));

  room.ann.socket.on_send([&](const recorded_message&) {
    room.server.revoke(room.ann.id, "t");
    return true;
  });
  room.batches.publish(events).value();
  CHECK(room.ann.heard().size() == 1);
}

TEST_CASE("the deepest event can be read out of a batch, and a deeper one is refused") {
  const auto nested = [](std::size_t depth) {
    const std::string text = std::string(depth, '[') + std::string(depth, ']');
    return json::text{json::parse(text).value()};
  };
  batch_room room;
  const json::text too_deep = nested(254);
  CHECK(code_of(room.server.publish("t", "e", too_deep)) == errc::too_deep);
  CHECK(code_of(room.server.send(room.ann.id, "t", "e", too_deep)) == errc::too_deep);
  CHECK(code_of(room.batches.publish({{"t", "e", too_deep}})) == errc::too_deep);
  CHECK(room.ann.heard().empty());

  room.batches.publish({{"t", "e", nested(253)}}).value();
  CHECK(each("type", room.ann.heard()) == lines{"batch"});
  CHECK(check_event("t", "e", json::to_text(std::string(1000, '['))));
}

TEST_CASE("a batch is compressed only if it opts in, as a frame or one by one") {
  batch_room room;
  if (GENERATE(false, true)) room.ann.hello({});
  room.batches.publish({{"t", "a"}}).value();
  room.batches.publish({{"t", "a"}}, {.compress = true}).value();
  CHECK(compression_of(room.ann) == "01");
}

}  // namespace batch_publisher_test
