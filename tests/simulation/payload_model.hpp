#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <string>

#include "simulation/event.hpp"
#include "simulation/fault.hpp"

// The binary payloads, read as the wire specification describes them and with none of the library.
namespace simulation {

/// Reads bytes, and bits from the most significant end.
class bit_stream {
 public:
  explicit bit_stream(const std::string& bytes) noexcept
      : at_{bytes.data()}, end_{at_ + bytes.size()} {}

  [[nodiscard]] bool is_done() const noexcept { return at_ == end_; }

  std::uint64_t byte() {
    if (is_done()) fail("a binary frame ends early");
    return static_cast<unsigned char>(*at_++);
  }

  std::uint64_t bits(unsigned count) {
    std::uint64_t value = 0;
    while (count > 0) {
      if (spare_ == 0) {
        current_ = byte();
        spare_ = 8;
      }
      const unsigned taken = count < spare_ ? count : spare_;
      spare_ -= taken;
      count -= taken;
      value = (value << taken) | ((current_ >> spare_) & ((1U << taken) - 1));
    }
    return value;
  }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
      const std::uint64_t group = byte();
      value |= (group & 0x7FU) << shift;
      if (group < 0x80) return value;
    }
    fail("a varint is too long");
  }

  std::string string() {
    const std::size_t size = varint();
    if (size > static_cast<std::size_t>(end_ - at_)) fail("a string passes the end of its frame");
    at_ += size;
    return {at_ - size, size};
  }

  double f32() { return std::bit_cast<float>(static_cast<std::uint32_t>(bits(32))); }

 private:
  const char* at_;
  const char* end_;
  std::uint64_t current_ = 0;
  unsigned spare_ = 0;
};

/// One coordinate of one key in schema 4.
class track_model {
 public:
  double read(bit_stream& in) {
    if (!is_started_) {
      is_started_ = true;
      return last_ = std::bit_cast<double>(in.bits(64));
    }
    if (in.bits(1) == 0) return last_ += step_ += change_of_step(in);
    step_ = 0;
    if (in.bits(1) == 0) return last_;
    if (in.bits(1) == 1) {
      skip_ = static_cast<unsigned>(in.bits(6));
      width_ = static_cast<unsigned>(in.bits(6)) + 1;
      expect(skip_ + width_ <= 64, "a schema 4 window passes 64 bits");
    }
    const std::uint64_t flipped = in.bits(width_) << (64 - skip_ - width_);
    return last_ = std::bit_cast<double>(std::bit_cast<std::uint64_t>(last_) ^ flipped);
  }

 private:
  static double change_of_step(bit_stream& in) {
    if (in.bits(1) == 0) return 0;
    const unsigned width = in.bits(1) == 0 ? 7 : in.bits(1) == 0 ? 9 : in.bits(1) == 0 ? 12 : 32;
    const auto raised = static_cast<std::int64_t>(in.bits(width) << (64 - width));
    return static_cast<double>(raised >> (64 - width));
  }

  bool is_started_ = false;
  double last_ = 0;
  double step_ = 0;
  unsigned skip_ = 0;
  unsigned width_ = 64;
};

/// The dictionary, clock and tracks of one connection.
class cursor_payload_model {
 public:
  void read(bit_stream& in, event& out) {
    using kind = event::kind;
    const std::uint64_t op = in.byte();
    expect(op >= 1 && op <= 5 && out.schema <= 4, "unknown cursor op or schema");
    out.what = static_cast<kind>(op - 1);
    if (out.has_positions() && out.schema >= 3) out.stamp_ms = clock_ += in.varint();

    const bool is_list = out.what == kind::bulk || out.what == kind::catalog;
    for (std::uint64_t left = is_list ? in.varint() : 1; left > 0; --left) {
      event::entry& entry = out.entries.emplace_back();
      entry.key = out.schema == 1 ? in.string() : keyref(in);
      if (out.what == kind::remove) {
        tracks_.erase(entry.key);
      } else if (!out.has_positions()) {
        entry.value = in.string();
      } else if (out.schema < 4) {
        entry.data = {true, true, in.f32(), in.f32()};
      }
    }
    if (out.schema < 4 || !out.has_positions()) return;
    for (event::entry& each : out.entries) {
      auto& [across, down] = tracks_[each.key];
      each.data = {true, true, across.read(in), down.read(in)};
    }
  }

 private:
  std::string keyref(bit_stream& in) {
    const std::uint64_t tag = in.varint();
    if (tag == 1) return in.string();
    if (tag == 0) {
      std::string& bound = keys_[in.varint()];
      return bound = in.string();
    }
    const auto found = keys_.find(tag - 2);
    if (found == keys_.end()) fail("id ", tag - 2, " is not bound");
    return found->second;
  }

  std::map<std::uint64_t, std::string> keys_;
  std::map<std::string, std::pair<track_model, track_model>> tracks_;
  std::uint64_t clock_ = 0;
};

inline void read_presence_payload(bit_stream& in, event& out) {
  const std::uint64_t op = in.byte();
  expect(op >= 1 && op <= 3 && out.schema == 1, "unknown presence op or schema");
  out.what = op == 1 ? event::kind::state : op == 2 ? event::kind::diff : event::kind::heartbeat;
  const auto read_roster = [&](event::list into) {
    for (std::uint64_t left = in.varint(); left > 0; --left) {
      out.entries.push_back({.key = in.string(), .value = in.string(), .in = into});
    }
  };
  read_roster(event::list::members);
  if (out.what == event::kind::diff) read_roster(event::list::leaves);
}

}  // namespace simulation
