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
#include <vector>

namespace bench {

/// An identity shaped as in the reference implementation's benchmark.
inline roomwire::json::text user(std::string_view key, std::uint64_t number) {
  roomwire::json::object made;
  made.add("id", key).add("name", "User " + std::to_string(number % 2000));
  return made.add("color", "#a1b2c3").add("status", number % 4 == 0 ? "away" : "active");
}

/// Rosters of `size` users, each different.
class rosters {
 public:
  explicit rosters(std::int64_t size) {
    roomwire::random_stream random{roomwire::seed{1}};
    for (std::int64_t users = 0; users < 4000; users += size) {
      roomwire::json::object roster;
      for (std::int64_t i = 0; i < size; ++i) {
        const std::string key = "__conn:" + std::to_string(i);
        roster.add(key, user(key, random.next()).view());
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
    return {roomwire::presence::op::state, members_[i]};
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
