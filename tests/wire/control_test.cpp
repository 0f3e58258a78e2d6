#include <roomwire/wire/control.hpp>
#include <roomwire/wire/message.hpp>
#include <roomwire/wire/names.hpp>

#include <string>

#include "support/catch.hpp"

namespace control_test {

using namespace roomwire;

TEST_CASE("a control frame starts with its type, and is known by its fourth byte") {
  const json::object frame = control_frame("wire-id").add("topic", "a\"b").add("id", 1);
  CHECK(frame.str() == R"({"type":"wire-id","topic":"a\"b","id":1})");
  CHECK(may_be_control_frame(frame.str()));
  CHECK(may_be_control_frame(R"({"sync":1})"));
  for (const char* text : {R"( {"type":"a"})", R"({"ref":1,"type":"a"})", R"({"t)", ""}) {
    CHECK_FALSE(may_be_control_frame(text));
  }
}

TEST_CASE("by default a client's topic is 1 to 256 printable ASCII characters, and not reserved") {
  for (const char* topic : {"a", " ~", "_a", "room:1/a__"}) CHECK(check_topic(topic));
  for (const char* topic : {"", "a\n", "a\"", "a\\", "a\x7f", "é", "__a"}) {
    REQUIRE_FALSE(check_topic(topic));
    CHECK(check_topic(topic).error().code == errc::invalid_name);
  }
  CHECK(check_topic(std::string(256, 'a')));
  CHECK(check_topic(std::string(257, 'a')).error().code == errc::too_large);
}

TEST_CASE("wider topic rules count UTF-16 units, and still need a name that can go unescaped") {
  const topic_rules rules{.max_length = 3, .allow_non_ascii = true, .allow_system = true};
  for (const char* topic : {"中中中", "a😀", "__a"}) CHECK(check_topic(topic, rules));
  for (const char* topic : {"😀😀", "\xff", "\""}) CHECK_FALSE(check_topic(topic, rules));
}

TEST_CASE("a body is copied once, however many queues keep it") {
  std::string text(100, 'a');
  const message_body body{text};
  const shared_bytes first = body.share();
  CHECK(body.share().view().data() == first.view().data());
  text.assign(100, 'b');
  CHECK(first.view() == std::string(100, 'a'));
}

}  // namespace control_test
