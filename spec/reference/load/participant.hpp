#pragma once

#include <roomwire/adapters/beast_client.hpp>
#include <roomwire/cursor/store.hpp>
#include <roomwire/presence/store.hpp>

#include <boost/asio/any_io_executor.hpp>

#include <chrono>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "load/judge.hpp"
#include "load/latencies.hpp"
#include "load/ledger.hpp"
#include "load/settings.hpp"

namespace roomwire::tool {

inline duration from_seconds(double seconds) {
  return std::chrono::duration_cast<duration>(std::chrono::duration<double>{seconds});
}

/// What the participants of a run share.
struct load_stage {
  boost::asio::any_io_executor executor;
  const load_settings& settings;
  random_stream dice;
  ledger truth;
  latencies& delays;
};

/// One user of a run: a real client on a real socket, which notes its moves in the ledger.
class participant {
 public:
  participant(load_stage& stage, std::size_t seat)
      : stage_{&stage},
        seat_{seat},
        client_{seed{stage.dice.next()},
                {.reconnect = quick_retries, .binary = stage.settings.schema > 0}},
        sockets_{stage.executor, client_, {.compression = stage.settings.compression}},
        cursors_{client_, stage.settings.topic, {.send_interval = {}}},
        // Nothing expires, so that only the server can put a roster right.
        people_{client_, stage.settings.topic, {.max_age = {}}},
        room_{client_.subscribe(stage.settings.topic).value()} {
    const load_settings& settings = stage.settings;
    stage.truth.seat_newcomer(seat);
    if (settings.schema > 0) {
      cursor::register_codec(client_, static_cast<cursor::schema>(settings.schema)).value();
    }
    cursors_.on_change([this](auto changes) { time_moves(changes); });
    client_.on_status([this](const status_change& change) { note(change); });
    client_.on_denied([this](auto /*topic*/, auto reason) { denial_ = reason; });
    sockets_.connect_any(own_urls()).value();
    if (settings.pans > 0 && seat % 2 == 1) look_elsewhere();
    next_move_ = client_.clock().now() + from_seconds(roll() / settings.moves_a_second);
    if (seat >= settings.watchers) mover_.arm(next_move_);
  }
  participant(const participant&) = delete;
  participant& operator=(const participant&) = delete;

  void pan() {
    if (shown_) look_elsewhere();
  }

  /// Each says whether there was a connection to do it to.
  bool stall() {
    if (!is_open() || stall_.armed()) return false;
    sockets_.pause_reading(true);
    stall_.arm_after(from_seconds(longest_stall_seconds * roll()));
    return true;
  }

  bool cut() {
    if (!is_open()) return false;
    sockets_.cut();
    return true;
  }

  void calm_down() {
    mover_.cancel();
    if (stall_.armed()) resume();
  }

  void leave() {
    calm_down();
    client_.close();
  }

  [[nodiscard]] bool is_open() const noexcept { return client_.status() == client_status::open; }
  [[nodiscard]] bool has_gone() const noexcept { return sockets_.socket_count() == 0; }
  [[nodiscard]] const client_stats& stats() const noexcept { return client_.stats(); }
  [[nodiscard]] const std::string& last_failure() const noexcept { return last_failure_; }

  /// How its view differs from the truth, or nothing.
  [[nodiscard]] std::string fault() const {
    if (!is_open()) return "is not connected: " + last_failure_;
    if (!denial_.empty())
      return "was denied the topic: " + std::string{json::to_text(denial_).str()};
    if (!cursors_.is_live()) return "has had no cursor snapshot";
    if (!people_.is_live()) return "has had no presence snapshot";
    const std::string found = judge_cursors(stage_->truth, cursors_, shown_);
    return found.empty() ? judge_roster(stage_->truth, people_) : found;
  }

 private:
  static constexpr backoff_options quick_retries{.interval = std::chrono::milliseconds{200},
                                                 .max_interval = std::chrono::seconds{2},
                                                 .stable_after = std::chrono::seconds{1}};
  static constexpr cursor::point board{4000, 3000};
  static constexpr cursor::point screen{1280, 720};
  static constexpr double longest_stall_seconds = 2;

  double roll() noexcept { return stage_->dice.fraction(); }

  /// Every server, starting with this seat's share.
  [[nodiscard]] std::vector<std::string> own_urls() const {
    const std::vector<std::string>& servers = stage_->settings.urls;
    std::vector<std::string> urls;
    for (std::size_t i = 0; i < servers.size(); ++i) {
      const std::string& url = servers[(seat_ + i) % servers.size()];
      urls.push_back(url + (url.find('?') == std::string::npos ? "?id=" : "&id=") +
                     stage_->truth.id_of(seat_) + "&name=Load+" + std::to_string(seat_));
    }
    return urls;
  }

  void note(const status_change& change) {
    if (change.code != 0) {
      last_failure_ = change.reason.empty() ? "close code " + std::to_string(change.code)
                                            : std::string{json::to_text(change.reason).str()};
    }
    denial_.clear();
    stall_.cancel();
    attentive_since_ = client_.clock().now();
  }

  void look_elsewhere() {
    shown_ = {std::round(roll() * (board.x - screen.x)), std::round(roll() * (board.y - screen.y)),
              screen.x, screen.y};
    cursors_.set_viewport(*shown_).value();
    attentive_since_ = client_.clock().now();
  }

  void resume() {
    attentive_since_ = client_.clock().now();
    stall_.cancel();
    sockets_.pause_reading(false);
  }

  /// A wandering line in whole pixels, which wraps at the edges.
  void move() {
    const time_point now = client_.clock().now();
    const duration period = from_seconds(1 / stage_->settings.moves_a_second);
    next_move_ = (std::max)(next_move_ + period, now);
    mover_.arm(next_move_);
    if (!is_open()) return;

    constexpr double stride = 8;
    heading_ += (roll() - 0.5) / 4;
    at_ = {std::fmod(at_.x + board.x + std::round(stride * std::cos(heading_)), board.x),
           std::fmod(at_.y + board.y + std::round(stride * std::sin(heading_)), board.y)};
    cursors_.move(at_).value();
    stage_->truth.note_move(seat_, *cursor::narrow(at_.x, at_.y), now);
  }

  /// Moves that waited for this client's own stall, pan or reconnect say nothing of the server.
  void time_moves(std::span<const cursor::store_change> changes) {
    if (stall_.armed()) return;
    const time_point now = client_.clock().now();
    for (const auto& [kind, entry] : changes) {
      const auto who = stage_->truth.named_in(entry.user.str());
      if (kind != store_change_kind::changed || !who || !entry.at) continue;
      const auto made = stage_->truth.time_of(*who, *entry.at);
      if (made && *made >= attentive_since_) stage_->delays.add(now - *made);
    }
  }

  load_stage* stage_;
  std::size_t seat_;
  client client_;
  beast_client sockets_;
  cursor::store cursors_;
  presence::store people_;
  client_subscription room_;

  cursor::point at_{std::floor(roll() * board.x), std::floor(roll() * board.y)};
  double heading_ = roll() * 6.28;
  std::optional<cursor::rect> shown_;
  time_point next_move_;
  time_point attentive_since_;
  std::string last_failure_ = "no answer yet";
  std::string denial_;
  timer mover_{client_.clock(), [this] { move(); }};
  timer stall_{client_.clock(), [this] { resume(); }};
};

}  // namespace roomwire::tool
