#pragma once

#include <roomwire/wire/transport.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "simulation/dice.hpp"
#include "simulation/fault.hpp"

namespace simulation {

/// One message that a link has accepted.
struct parcel {
  bool is_binary = false;
  std::string bytes;
  /// The size of the queue that it joined.
  std::size_t queued_before = 0;
  /// What `on_send` gave: how things stood when it was sent, for checks when it arrives.
  std::uint64_t sent_ms = 0;
  std::uint32_t marks = 0;
};

/// A transport from the server that stalls and drops. It owes a drain only where the transport's
/// contract promises one, so that no repair can lean on a spare.
class lossy_link {
 public:
  explicit lossy_link(std::uint64_t seed) noexcept : dice_{seed} {}

  roomwire::send_status send(const roomwire::message& out) {
    using roomwire::send_status;
    expect(!is_closed_, "the hub used a transport that it knew to be closed");
    parcel made{out.kind == roomwire::message_kind::binary, std::string{out.head}, buffered_};
    made.bytes += out.body.view();
    if (on_send) on_send(made);
    if (is_closed_ || is_broken) return send_status::closed;
    if (dice_.one_in(loss_odds)) {
      trace("    dropped ", made.is_binary ? "a binary frame" : made.bytes);
      owes_drain_ = true;
      return send_status::dropped;
    }
    const bool is_queued = is_stalled || buffered_ > 0;
    if (is_queued) buffered_ += made.bytes.size();
    parcels_.push_back(std::move(made));
    if (!is_queued) ++arrived_;
    return is_queued ? send_status::queued : send_status::written;
  }

  [[nodiscard]] std::size_t buffered_amount() const noexcept { return buffered_; }
  void close(std::uint16_t /*code*/ = 0, std::string_view /*reason*/ = {}) { is_closed_ = true; }
  [[nodiscard]] bool is_closed() const noexcept { return is_closed_; }

  /// Lets up to `count` queued messages through, and says whether the hub is now due a drain.
  [[nodiscard]] bool release(std::size_t count = SIZE_MAX) {
    for (; count > 0 && buffered_ > 0; --count) {
      buffered_ -= parcels_[arrived_++].bytes.size();
      owes_drain_ = true;
    }
    return std::exchange(owes_drain_, false);
  }

  /// Hands over each message that has reached the client. `read` must not call the hub.
  template <class Read>
  void deliver(Read read) {
    if (arrived_ == 0) return;
    for (std::size_t i = 0; i < arrived_; ++i) read(parcels_[i]);
    parcels_.erase(parcels_.begin(), parcels_.begin() + static_cast<std::ptrdiff_t>(arrived_));
    arrived_ = 0;
  }

  bool is_stalled = false;
  /// One message in this many is dropped; with 0, none.
  std::size_t loss_odds = 0;
  /// The peer has gone, and only a send finds that out.
  bool is_broken = false;
  /// Runs inside `send`, and may call the hub.
  std::function<void(parcel&)> on_send;

 private:
  dice dice_;
  /// Those that have arrived, and then those that are queued.
  std::vector<parcel> parcels_;
  std::size_t arrived_ = 0;
  std::size_t buffered_ = 0;
  bool owes_drain_ = false;
  bool is_closed_ = false;
};

}  // namespace simulation
