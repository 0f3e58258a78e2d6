#pragma once

#include <roomwire/adapters/detail/socket_url.hpp>
#include <roomwire/base/scheduler.hpp>
#include <roomwire/client/backoff.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "load/context.hpp"
#include "load/frame_counter.hpp"
#include "load/load_client.hpp"
#include "load/polled_socket.hpp"
#include "load/requests.hpp"
#include "websocket_client.hpp"

namespace roomwire::tool {

/// Asks of the server what a real client does, but only counts what it is sent, ten times a second.
class light_client final : public load_client {
 public:
  light_client(load_context& shared, std::vector<std::string> urls)
      : shared_{&shared},
        urls_{std::move(urls)},
        retries_{seed{shared.random.next()}, quick_retries} {
    dial();
    poll_timer_.arm_after(from_seconds(to_seconds(poll_period) * shared.random.fraction()));
  }

  void move(cursor::point to) override {
    at_ = to;
    is_move_pending_ = true;
    flush();
  }

  void set_viewport(const cursor::rect& shown) override {
    shown_ = shown;
    if (is_open()) send(viewport_request(topic(), shown));
    flush();
  }

  void pause_reading(bool is_paused) override { is_paused_ = is_paused; }
  void cut() override { lose("cut"); }

  void close() override {
    if (!is_open()) return end();
    send({opcode::close, testing::detail::close_payload(close_code::normal, {})});
    enter(state::closing, close_timeout);
    flush();
  }

  [[nodiscard]] bool is_open() const override { return state_ == state::open; }
  [[nodiscard]] bool has_gone() const override { return state_ == state::closed; }
  [[nodiscard]] const client_stats& stats() const override { return stats_; }
  [[nodiscard]] const std::string& last_failure() const override { return last_failure_; }

  [[nodiscard]] std::string fault() const override {
    return stats_.messages_in == 0 ? "has been sent nothing" : "";
  }

 private:
  enum class state : std::uint8_t { waiting, upgrading, open, closing, closed };

  static constexpr std::chrono::milliseconds poll_period{100};
  static constexpr std::chrono::seconds connect_timeout{10};
  static constexpr std::chrono::seconds close_timeout{5};
  static constexpr std::size_t max_response_bytes = 65536;
  /// A read of this much may have left the server waiting for room, so another follows at once.
  static constexpr std::size_t large_read = 32768;
  static constexpr int max_reads_a_poll = 16;

  [[nodiscard]] const std::string& topic() const noexcept { return shared_->settings.topic; }

  /// Every state but `open` and `closed` lasts at most `limit`.
  void enter(state next, duration limit = {}) {
    state_ = next;
    deadline_ = shared_->clock.now() + limit;
    is_paused_ = false;
  }

  void poll() {
    poll_timer_.arm_after(poll_period);
    for (int reads = 0; reads < max_reads_a_poll && socket_ && !is_paused_; ++reads) {
      const std::string_view bytes = socket_->read();
      state_ == state::upgrading ? read_response(bytes) : read_frames(bytes);
      if (bytes.size() < large_read) break;
    }
    flush();
    if (socket_ && !socket_->failure().empty()) return lose(socket_->failure());
    if (is_open() || has_gone() || shared_->clock.now() < deadline_) return;
    state_ == state::waiting ? dial() : lose("timed out");
  }

  /// Tries each server in turn, and then each one's next address.
  void dial() {
    const std::size_t attempt = attempts_++;
    const auto url = detail::socket_url::parse(urls_[attempt % urls_.size()]).value();
    const auto& addresses = shared_->addresses_of(url);
    if (addresses.empty()) return lose(url.host + " was not found");
    socket_.emplace(addresses[attempt / urls_.size() % addresses.size()]);
    enter(state::upgrading, connect_timeout);
    frames_ = {};
    response_.clear();
    unsent_ = upgrade_request(url, shared_->settings.compression);
    flush();
  }

  void read_response(std::string_view bytes) {
    constexpr std::string_view blank_line = "\r\n\r\n";
    const std::size_t head_size = response_.append(bytes).find(blank_line);
    if (head_size == std::string::npos) {
      if (response_.size() > max_response_bytes) lose("the upgrade's answer is too long");
      return;
    }
    if (!response_.starts_with("HTTP/1.1 101")) {
      const std::string status = response_.substr(0, response_.find('\r'));
      return lose("the upgrade was refused with " + std::string{json::to_text(status).str()});
    }
    join();
    read_frames(std::string_view{response_}.substr(head_size + blank_line.size()));
  }

  void join() {
    enter(state::open);
    ++stats_.opens;
    retries_.opened(shared_->clock.now());
    send(hello_request(shared_->settings));
    send(topic_request("subscribe", topic()).add("ref", 1));
    send(topic_request("cursor-snapshot", topic()));
    send(topic_request("presence-snapshot", topic()));
    if (shown_) send(viewport_request(topic(), *shown_));
    socket_->write(unsent_);
    is_move_pending_ = at_.has_value();
  }

  void read_frames(std::string_view bytes) {
    while (const auto control = frames_.read(bytes, stats_)) {
      const std::string& payload = control->payload;
      if (control->kind == opcode::ping && is_open()) send({opcode::pong, payload});
      if (control->kind != opcode::close) continue;
      if (is_open()) send({opcode::close, payload.substr(0, 2)});
      socket_->write(unsent_);
      const std::uint16_t code = close_code_in(payload).value_or(close_code::abnormal);
      return lose("close code " + std::to_string(code), code);
    }
  }

  void send(const websocket_frame& message) {
    std::string mask;
    for (std::uint64_t bits = shared_->random.next(); mask.size() < 4; bits >>= 8U) {
      mask += static_cast<char>(bits);
    }
    testing::detail::write_frame(unsent_, message, mask);
  }

  void send(const json::object& request) {
    ++stats_.messages_out;
    stats_.bytes_out += request.str().size();
    send({opcode::text, std::string{request.str()}});
  }

  /// While the socket is full, only the latest move is kept.
  void flush() {
    if (!socket_) return;
    socket_->write(unsent_);
    if (!is_open() || !unsent_.empty() || !std::exchange(is_move_pending_, false)) return;
    send(move_request(topic(), *at_));
    socket_->write(unsent_);
  }

  void lose(const std::string& cause, std::uint16_t code = close_code::abnormal) {
    last_failure_ = cause;
    const auto wait = retries_.closed(shared_->clock.now(), code);
    if (state_ == state::closing || !wait) return end();
    socket_.reset();
    enter(state::waiting, *wait);
  }

  void end() {
    socket_.reset();
    enter(state::closed);
    poll_timer_.cancel();
  }

  load_context* shared_;
  std::vector<std::string> urls_;
  backoff retries_;
  std::size_t attempts_ = 0;
  state state_ = state::waiting;
  time_point deadline_;
  std::optional<polled_socket> socket_;
  std::string unsent_;
  std::string response_;
  frame_counter frames_;
  bool is_paused_ = false;

  std::optional<cursor::point> at_;
  bool is_move_pending_ = false;
  std::optional<cursor::rect> shown_;
  client_stats stats_;
  std::string last_failure_ = "no answer yet";
  timer poll_timer_{shared_->clock, [this] { poll(); }};
};

}  // namespace roomwire::tool
