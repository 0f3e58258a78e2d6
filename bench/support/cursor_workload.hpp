#pragma once

#include <roomwire/cursor/codec.hpp>

#include <algorithm>
#include <cstddef>
#include <random>
#include <span>
#include <vector>

#include "support/cursor_streams.hpp"

namespace bench {

struct cursor_case {
  roomwire::cursor::schema form = roomwire::cursor::schema::dictionary;
  support::motion motion = support::motion::jumping;
  std::size_t size = support::crowd::headline_size;
  /// Lists the cursors in a new order each time, so that the widths of their ids are mixed.
  bool shuffled = false;
};

/// Successive bulks of one crowd with clustered keys: more entries than a branch predictor holds.
class cursor_bulks {
 public:
  using bulk = std::vector<roomwire::cursor::keyed_position>;

  explicit cursor_bulks(const cursor_case& shape, std::size_t entries = 50'000)
      : crowd_{support::clustered_keys, shape.motion, shape.size}, first_{crowd_.positions()} {
    std::mt19937 random{1};
    while (bulks_.size() * shape.size < entries) {
      crowd_.step();
      bulk& made = bulks_.emplace_back(crowd_.positions());
      if (shape.shuffled) std::shuffle(made.begin(), made.end(), random);
    }
  }

  /// A bulk that comes before the rest, to warm a dictionary with.
  [[nodiscard]] const bulk& first() const { return first_; }
  [[nodiscard]] const std::vector<bulk>& all() const { return bulks_; }

 private:
  support::crowd crowd_;
  bulk first_;
  std::vector<bulk> bulks_;
};

inline bool same(std::span<const roomwire::cursor::keyed_position> a,
                 std::span<const roomwire::cursor::keyed_position> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end());
}

}  // namespace bench
