#pragma once

#include <roomwire/adapters/detail/beast_handler.hpp>
#include <roomwire/base/scheduler.hpp>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/steady_timer.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <utility>

namespace roomwire::detail {

/// Keeps a scheduler on real time with one Asio timer, whoever arms a deadline and from whatever
/// handler. The scheduler must outlive it.
class beast_alarm {
 public:
  /// `advance(now)` fires what is due.
  beast_alarm(const boost::asio::any_io_executor& executor, scheduler& clock,
              std::function<void(time_point)> advance)
      : clock_{&clock}, advance_{std::move(advance)}, timer_{executor} {
    clock.set_timekeeper({.now = [] { return std::chrono::steady_clock::now(); },
                          .wake_at = [this](time_point deadline) { wake_by(deadline); }});
    rearm();
  }
  beast_alarm(const beast_alarm&) = delete;
  beast_alarm& operator=(const beast_alarm&) = delete;
  ~beast_alarm() { clock_->set_timekeeper({}); }

  /// Expires with the alarm, for handlers that may run after it has gone.
  [[nodiscard]] std::weak_ptr<const void> lifetime() const noexcept { return alive_; }

 private:
  /// A timer that is early costs one idle wake-up, which is cheaper than moving it back each time.
  void wake_by(time_point deadline) {
    if (deadline >= set_for_) return;
    set_for_ = deadline;
    timer_.expires_at(deadline);
    timer_.async_wait([this, alive = lifetime()](boost::system::error_code cancelled) {
      if (!cancelled && !alive.expired()) ring();
    });
  }

  void ring() {
    const std::weak_ptr<const void> alive = lifetime();
    // Deadlines that are armed meanwhile leave the timer alone, and `rearm` finds them.
    set_for_ = (time_point::min)();
    throw_later(timer_.get_executor(), [this] { advance_(std::chrono::steady_clock::now()); });
    if (!alive.expired()) rearm();
  }

  void rearm() {
    set_for_ = (time_point::max)();
    if (const auto next = clock_->next_deadline()) wake_by(*next);
  }

  scheduler* clock_;
  std::function<void(time_point)> advance_;
  boost::asio::steady_timer timer_;
  time_point set_for_;
  std::shared_ptr<const void> alive_ = std::make_shared<char>();
};

}  // namespace roomwire::detail
