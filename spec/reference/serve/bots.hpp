#pragma once

#include <roomwire/cursor/service.hpp>
#include <roomwire/presence/service.hpp>
#include <roomwire/server/hub.hpp>

#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "serve/visitor.hpp"

namespace roomwire::tool {

/// Cursors that wander over the board. Each is a connection with no socket, so that throttles,
/// reducers and presence treat it as they treat a person.
class bots {
 public:
  bots(hub<visitor>& host, cursor::service& cursors, presence::service& people)
      : hub_{&host}, cursors_{&cursors}, people_{&people} {}
  bots(const bots&) = delete;
  bots& operator=(const bots&) = delete;
  ~bots() = default;

  void add(std::size_t count) {
    while (count-- > 0) {
      const std::size_t number = ids_.size();
      ids_.push_back(hub_->opened(nowhere_, {"bot-" + std::to_string(number + 1), name(number)}));
      people_->join(ids_.back(), topic).value();
    }
    if (!ids_.empty()) tick_.arm_after(period);
  }

  void stop() noexcept { tick_.cancel(); }

 private:
  static constexpr std::string_view topic = "board";
  static constexpr std::chrono::milliseconds period{33};

  struct discarding_socket {
    static send_status send(const message& /*out*/) { return send_status::written; }
    static std::size_t buffered_amount() { return 0; }
    static void close(std::uint16_t /*code*/, std::string_view /*reason*/) {}
  };

  static std::string name(std::size_t number) {
    constexpr std::array names{"Comet", "Pebble", "Fern", "Tango",
                               "Maple", "Pixel",  "Juno", "Moss"};
    const std::size_t round = number / names.size();
    return names[number % names.size()] + (round == 0 ? "" : " " + std::to_string(round + 1)) +
           " (bot)";
  }

  /// Two slow waves on each axis, around a home. The first homes are on a visitor's first screen,
  /// and later ones are spread evenly over the 4,000 by 3,000 board.
  static cursor::point position(std::size_t number, double seconds) {
    constexpr std::size_t on_first_screen = 5;
    const auto n = static_cast<double>(number);
    const auto share = [n](double step) { return std::fmod(0.2 + (n * step), 1.0); };
    const bool is_near = number < on_first_screen;
    const double t = (seconds * (0.7 + (0.5 * share(0.414)))) + (n * 17);
    const double x = 230 + (share(0.755) * (is_near ? 520 : 3500)) + (150 * std::sin(t * 0.61)) +
                     (60 * std::sin(t * 1.43));
    const double y = 200 + (share(0.570) * (is_near ? 330 : 2600)) + (120 * std::cos(t * 0.83)) +
                     (45 * std::sin(t * 1.19));
    return {std::round(x), std::round(y)};
  }

  void move_all() {
    const std::chrono::duration<double> now = hub_->clock().now().time_since_epoch();
    for (std::size_t number = 0; number < ids_.size(); ++number) {
      const cursor::point at = position(number, now.count());
      data_.clear();
      cursors_->move(ids_[number], topic, data_.add("x", at.x).add("y", at.y)).value();
    }
    tick_.arm_after(period);
  }

  hub<visitor>* hub_;
  cursor::service* cursors_;
  presence::service* people_;
  discarding_socket nowhere_;
  std::vector<connection_id> ids_;
  json::object data_;
  timer tick_{hub_->clock(), [this] { move_all(); }};
};

}  // namespace roomwire::tool
