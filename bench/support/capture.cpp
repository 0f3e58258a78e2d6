#include "support/capture.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <map>
#include <numeric>
#include <random>
#include <string_view>
#include <utility>

#include "support/crowd.hpp"
#include "support/cursor_streams.hpp"
#include "support/instant_transport.hpp"
#include "support/pointer_path.hpp"

namespace bench {
namespace {

using namespace roomwire;

struct recorder : support::instant_transport {
  send_status send(const message& out) {
    const std::string whole = std::string{out.head}.append(out.body.view());
    if (out.kind == message_kind::binary) {
      got.payloads.emplace_back(decode_frame(whole).value().payload);
    } else if (const json::view envelope = json::parse(whole).value();
               envelope["event"].is("bulk")) {
      got.json = envelope["data"].str();
    }
    return send_status::written;
  }

  captured_flush got;
};

class recorded_room {
 public:
  recorded_room(cursor::schema form, captured_motion motion)
      : hello_{hello_for(static_cast<int>(form))}, motion_{motion} {
    for (unsigned i = 0; i < sockets_.size(); ++i) {
      ids_.push_back(hub_.opened(sockets_[i], 0));
      paths_.emplace_back(i);
    }
    order_.resize(ids_.size());
    std::iota(order_.begin(), order_.end(), std::size_t{0});
    // So that the hands are out of step, and every join has been announced.
    for (int i = 0; i < 120; ++i) flush();

    watch(hub_.opened(binary_, 0));
    cursors_.snapshot(hub_.opened(text_, 0), "board").value();
  }

  void flush() {
    hub_.clock().set_time(now_ += std::chrono::milliseconds{16});
    std::shuffle(order_.begin(), order_.end(), random_);
    for (const std::size_t i : order_) move(i);
    hub_.advance(now_);
  }

  void replace_one() {
    const std::size_t i = order_.front();
    hub_.closed(ids_[i]);
    watch(ids_[i] = hub_.opened(sockets_[i], 0));
  }

  /// All that was sent since the last call.
  captured_flush take() { return {std::exchange(binary_.got, {}).payloads, text_.got.json}; }

 private:
  void watch(connection_id id) {
    hub_.received(id, message_kind::text, hello_);
    cursors_.snapshot(id, "board").value();
  }

  void move(std::size_t i) {
    pointer_path& path = paths_[i];
    cursor::point at{fraction_(random_) * 1920, fraction_(random_) * 1080};
    if (motion_ != captured_motion::jumping) {
      if (!path.advance()) return;
      at = motion_ == captured_motion::on_screen ? path.on_screen() : path.at();
    }
    json::object data;
    data.add("x", at.x).add("y", at.y);
    if (motion_ == captured_motion::whiteboard)
      data.add("tool", path.tool()).add("color", "#a0b0c0");
    cursors_.move(ids_[i], "board", data).value();
  }

  std::string hello_;
  captured_motion motion_;
  std::vector<copying_socket> sockets_{support::crowd::headline_size};
  recorder binary_;
  recorder text_;
  hub<int> hub_{seed{1}};
  cursor::service cursors_{hub_,
                           [](int number) { return json::object{}.add("id", number); },
                           {.key_prefix = std::string{support::clustered_keys}}};
  std::vector<connection_id> ids_;
  std::vector<pointer_path> paths_;
  std::vector<std::size_t> order_;
  std::mt19937 random_{7};
  std::uniform_real_distribution<double> fraction_;
  time_point now_;
};

capture record(cursor::schema form, captured_motion motion) {
  recorded_room room{form, motion};
  for (int i = 0; i < 4; ++i) room.flush();
  capture made{room.take().payloads, {}};
  // More entries than a branch predictor holds.
  for (int i = 1; i <= 240; ++i) {
    if (i % 60 == 30) room.replace_one();
    room.flush();
    made.flushes.push_back(room.take());
  }
  return made;
}

}  // namespace

const capture& capture_of(cursor::schema form, captured_motion motion) {
  static std::map<std::pair<cursor::schema, captured_motion>, capture> all;
  capture& found = all[{form, motion}];
  if (found.flushes.empty()) found = record(form, motion);
  return found;
}

}  // namespace bench
