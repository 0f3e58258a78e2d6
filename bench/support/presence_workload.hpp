#pragma once

#include <roomwire/base/seed.hpp>
#include <roomwire/json/build.hpp>
#include <roomwire/presence/codec.hpp>
#include <roomwire/wire/envelope.hpp>
#include <roomwire/wire/frame.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bench {

inline roomwire::json::text user(std::string_view key, std::uint64_t number, bool is_away = false) {
  roomwire::json::object made;
  made.add("id", key).add("name", "User " + std::to_string(number));
  return made.add("color", "#a1b2c3").add("status", is_away ? "away" : "active");
}

enum class users : std::uint8_t {
  varied,   ///< Names and statuses are random, so each roster is different.
  uniform,  ///< Numbered in order and all active, as in the reference implementation's benchmark.
};

/// Rosters of `size` users.
class rosters {
 public:
  explicit rosters(std::int64_t size, users kind = users::varied) {
    roomwire::random_stream random{roomwire::seed{1}};
    for (std::int64_t made = 0; made < 4000; made += size) {
      roomwire::json::object roster;
      for (std::uint64_t i = 0; std::cmp_less(i, size); ++i) {
        const bool is_varied = kind == users::varied;
        const std::string key = (is_varied ? "__conn:" : "u") + std::to_string(i);
        const std::uint64_t number = is_varied ? random.next() % 2000 : i;
        roster.add(key, user(key, number, is_varied && number % 4 == 0).view());
      }
      texts_.push_back(roster);
    }
    roomwire::presence::decoder reader;
    for (const auto& text : texts_) {
      const auto members = reader.decode("state", text).value().members;
      members_.emplace_back(members.begin(), members.end());
    }
  }

  [[nodiscard]] std::size_t count() const { return texts_.size(); }
  [[nodiscard]] roomwire::json::view json(std::size_t i) const { return texts_[i]; }
  [[nodiscard]] roomwire::presence::event state(std::size_t i) const {
    return {roomwire::presence::event_kind::state, members_[i]};
  }

  // The whole message, in either form.

  [[nodiscard]] std::string frame(std::size_t i) const {
    std::string bytes;
    roomwire::encode_frame(bytes, {roomwire::presence::schema, 1}).value();
    return encode(bytes, state(i)) ? bytes : envelope(i);
  }
  [[nodiscard]] std::string envelope(std::size_t i) const {
    std::string text;
    roomwire::encode_envelope(text, {"__presence:board", "state", json(i)}).value();
    return text;
  }

  [[nodiscard]] bool matches(std::size_t i, std::span<const roomwire::presence::entry> got) const {
    return std::equal(got.begin(), got.end(), members_[i].begin(), members_[i].end(),
                      [](const auto& a, const auto& b) {
                        return a.key == b.key && a.value.str() == b.value.str();
                      });
  }

 private:
  std::vector<roomwire::json::text> texts_;
  std::vector<std::vector<roomwire::presence::entry>> members_;
};

inline double percent_saved(std::size_t smaller, std::size_t larger) {
  return 100 - (100 * static_cast<double>(smaller) / static_cast<double>(larger));
}

}  // namespace bench
