// Two people in a room, with no test framework. Prints the version if all is as it should be.
#include <roomwire/roomwire.hpp>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace {

struct transcript {
  std::string bytes;

  roomwire::send_status send(const roomwire::message& out) {
    bytes.append(out.head).append(out.body.view());
    return roomwire::send_status::written;
  }
  [[nodiscard]] std::size_t buffered_amount() const { return 0; }
  void close(std::uint16_t /*code*/, std::string_view /*reason*/) {}

  [[nodiscard]] bool has(std::string_view part) const {
    return bytes.find(part) != std::string::npos;
  }
};

int fail(const char* what) {
  static_cast<void>(std::fprintf(stderr, "Wrong: %s\n", what));
  return 1;
}

}  // namespace

int main() {
  using namespace std::string_view_literals;
  transcript ann;
  transcript bo;
  roomwire::hub<std::string> hub{roomwire::seed{1}};
  const auto shown = [](const std::string& id) { return roomwire::json::object{}.add("id", id); };
  roomwire::cursor::service cursors{hub, shown};
  roomwire::presence::service presence{hub, shown};

  const roomwire::connection_id first = hub.opened(ann, "ann");
  const roomwire::connection_id second = hub.opened(bo, "bo");
  const auto say = [&](roomwire::connection_id id, std::string_view text) {
    hub.received(id, roomwire::message_kind::text, text);
  };
  say(second, R"({"type":"hello","caps":["cursor.protocol:2"]})");
  for (const roomwire::connection_id id : {first, second}) {
    say(id, R"({"type":"subscribe","topic":"hall"})");
    say(id, R"({"type":"cursor-snapshot","topic":"hall"})");
  }
  say(first, R"({"type":"cursor","topic":"hall","data":{"x":1.5,"y":-2}})");
  hub.advance(roomwire::time_point{std::chrono::seconds{1}});

  if (!ann.has(R"("bo":{"id":"bo"})")) return fail("presence");
  if (!ann.has(R"({"x":1.5,"y":-2})")) return fail("the cursor as JSON");
  if (!bo.has("\x3f\xc0\0\0\xc0\0\0\0"sv)) return fail("the cursor as two float32s");
  const auto refused = hub.publish("line\nbreak", "event");
  if (refused || refused.error().code != roomwire::errc::invalid_name) return fail("an error");

  static_cast<void>(std::printf("%d.%d.%d\n", ROOMWIRE_VERSION_MAJOR, ROOMWIRE_VERSION_MINOR,
                                ROOMWIRE_VERSION_PATCH));
}
