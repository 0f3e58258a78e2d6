#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <type_traits>
#include <utility>

namespace roomwire {

/// Lets a state machine call foreign code without being re-entered.
///
/// Work that changes the machine runs as a *turn*. A call that arrives during a turn, from a
/// callback or a transport, is postponed and runs before the outermost call returns. An exception
/// from foreign code waits until then too, so a turn is never left half done.
class turn_queue {
 public:
  /// Whether `take_turn` is running its work, so that another turn must be postponed.
  [[nodiscard]] bool in_turn() const noexcept { return in_turn_; }

  /// Runs `work` as a turn. There must be none in progress.
  template <class Work>
  auto take_turn(Work&& work) {
    return enter([&] {
      const raised flag{in_turn_};
      return work();
    });
  }

  /// Runs `work`, which is free to take turns, and keeps what is postponed waiting until it ends.
  /// The outermost `enter` then runs the queue, and rethrows the first exception held.
  template <class Work>
  auto enter(Work&& work) -> decltype(work()) {
    if (entered_) return work();
    entered_ = true;
    if constexpr (std::is_void_v<decltype(work())>) {
      guarded(work);
      leave();
    } else {
      decltype(work()) answer{};
      guarded([&] { answer = work(); });
      leave();
      return answer;
    }
  }

  /// From inside `enter` or a turn: runs `task` later, in order, and not as a turn.
  void postpone(const void* owner, std::function<void()> task);

  /// Drops the tasks of an owner that is going away.
  void forget(const void* owner);

  /// From inside `enter` or a turn: calls foreign code, and holds what it throws for the outermost
  /// call to rethrow. Says whether it completed.
  template <class Work>
  bool guarded(Work&& work) noexcept {
#ifdef __cpp_exceptions
    try {
      work();
    } catch (...) {
      if (!held_) held_ = std::current_exception();
      return false;
    }
#else
    work();
#endif
    return true;
  }

  /// From a handler: holds its exception as `guarded` does, or outside `enter` throws it on. It
  /// is not for users, and may change.
  void hold_current_exception();

 private:
  class raised {
   public:
    explicit raised(bool& flag) noexcept : flag_{&flag} { flag = true; }
    raised(const raised&) = delete;
    raised& operator=(const raised&) = delete;
    ~raised() { *flag_ = false; }

   private:
    bool* flag_;
  };

  void leave();

  std::deque<std::pair<const void*, std::function<void()>>> queue_;
  std::exception_ptr held_;
  bool entered_ = false;
  bool in_turn_ = false;
};

}  // namespace roomwire

#ifndef ROOMWIRE_SEPARATE_COMPILATION
#include <roomwire/base/detail/turn_queue.ipp>
#endif
