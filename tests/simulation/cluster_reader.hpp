#pragma once

#include <roomwire/server/hub.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "simulation/fault.hpp"

namespace simulation {

/// A subscriber to the topic `t`, whose events are `[source, number]`. It keeps its offset and
/// epoch as the reference client does, and is its own socket.
class reader {
 public:
  /// `now` is the broker's clock.
  reader(std::size_t number, const roomwire::time_point& now) : number_{number}, now_{&now} {}

  /// An older client leaves the epoch out.
  void connect(roomwire::hub<>& to, bool sends_epoch) {
    std::string frame = R"({"type":"subscribe","topic":"t","ref":1)";
    if (offset_ == 0) {
      owed_after = *now_;
    } else {
      frame += R"(,"recover":{"offset":)" + std::to_string(offset_);
      frame += sends_epoch && !epoch_.empty() ? R"(,"epoch":)" + epoch_ + '}' : "}";
    }
    trace("reader ", number_, " says ", frame, '}');
    hub = &to;
    latest_.clear();
    id_ = to.opened(*this);
    to.received(id_, roomwire::message_kind::text, frame + '}');
  }

  void hang_up() {
    trace("reader ", number_, " hangs up");
    std::exchange(hub, nullptr)->closed(id_);
  }

  roomwire::send_status send(const roomwire::message& out) {
    const std::string text = std::string{out.head}.append(out.body.view());
    trace("  reader ", number_, " hears ", text);
    const roomwire::json::view frame = roomwire::json::parse(text).value();
    if (frame["type"].is("subscribed")) epoch_ = frame["epoch"].str();
    if (frame["topic"].is("t") && frame["event"].is_string()) take_live(frame);
    if (frame["event"].is("msg")) seen.insert(read_event(frame["data"]["data"]).second);
    if (frame["event"].is("truncated") || frame["event"].is("rehydrate")) {
      offset_ = 0;
      epoch_.clear();
      owed_after = *now_;
    }
    return roomwire::send_status::written;
  }
  static std::size_t buffered_amount() { return 0; }
  static void close(std::uint16_t code, std::string_view /*reason*/) { fail("closed: ", code); }

  /// Null while it is away.
  roomwire::hub<>* hub = nullptr;
  /// When it last loaded all that there was. It must get each event that is published later.
  roomwire::time_point owed_after;
  std::set<std::uint64_t> seen;

 private:
  static std::pair<std::uint64_t, std::uint64_t> read_event(roomwire::json::view data) {
    auto parts = data.elements();
    const std::uint64_t source = (*parts).as_unsigned().value();
    return {source, (*++parts).as_unsigned().value()};
  }

  void take_live(roomwire::json::view frame) {
    const auto [source, event] = read_event(frame["data"]);
    const auto [before, is_first] = latest_.try_emplace(source, event);
    expect(is_first || before->second < event, "reader ", number_, " gets event ", event,
           " after event ", before->second);
    before->second = event;
    seen.insert(event);
    offset_ = (std::max)(offset_, frame["seq"].as_unsigned().value());
  }

  std::size_t number_;
  const roomwire::time_point* now_;
  roomwire::connection_id id_;
  std::uint64_t offset_ = 0;
  std::string epoch_;
  /// The last event of each source on this connection.
  std::map<std::uint64_t, std::uint64_t> latest_;
};

}  // namespace simulation
