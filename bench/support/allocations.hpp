#pragma once

#include <cstddef>

namespace bench {

/// Counts the calling thread's calls to any `operator new` since the counter was made.
class allocation_counter {
 public:
  allocation_counter();

  [[nodiscard]] std::size_t count() const;

  /// The bytes asked for, whether or not they have been freed since.
  [[nodiscard]] std::size_t bytes() const;

 private:
  std::size_t count_before_;
  std::size_t bytes_before_;
};

}  // namespace bench
