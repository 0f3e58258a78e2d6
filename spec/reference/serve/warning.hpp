#pragma once

#include <roomwire/base/time.hpp>

#include <chrono>
#include <cstdio>
#include <mutex>
#include <string>

namespace roomwire::tool {

/// Writes a line for the operator. A failure is ignored, since a script may have stopped reading.
inline void log_line(const std::string& text) {
  static_cast<void>(std::fputs(("roomwire serve: " + text + "\n").c_str(), stderr));
}

/// A kind of line on standard error that clients can cause, and so is given at most once a minute.
class warning {
 public:
  /// Safe from any thread.
  void give(const std::string& text) {
    const std::scoped_lock lock{mutex_};
    const time_point now = std::chrono::steady_clock::now();
    if (now < quiet_until_) return;
    quiet_until_ = now + std::chrono::minutes{1};
    log_line(text);
  }

 private:
  std::mutex mutex_;
  time_point quiet_until_ = (time_point::min)();
};

}  // namespace roomwire::tool
