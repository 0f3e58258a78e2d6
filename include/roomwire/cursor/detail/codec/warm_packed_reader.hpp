#pragma once

#include <roomwire/base/utf8.hpp>
#include <roomwire/cursor/detail/codec/track_table.hpp>
#include <roomwire/cursor/event.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// The warm paths of schema 4. Each stops at anything unusual, and leaves that entry, and the naming
// of any error, to the general reader.
namespace roomwire::cursor::detail {

/// Reads tags of one or two bytes whose keys have tracks, opens those, and drops what it has read
/// from `bytes` and what it has filled from `entries`.
inline void read_warm_tags(std::string_view& bytes, std::span<const std::string_view> keys_by_tag,
                           track_table& tracks, std::span<keyed_position>& entries) noexcept {
  using roomwire::detail::to_byte;
  const char* in = bytes.data();
  const char* after = in;
  keyed_position* out = entries.data();
  const auto next_tag = [&]() -> std::size_t {
    // A room's ids ascend, so this branch is well predicted.
    after = in + 1;
    if (to_byte(in[0]) < 0x80) return to_byte(in[0]);
    after = in + 2;
    return to_byte(in[1]) < 0x80 ? (to_byte(in[0]) & 0x7FU) | unsigned{to_byte(in[1])} << 7U : 0;
  };
  const std::size_t sure = bytes.size() / 2;
  tracks.open_known(sure < entries.size() ? sure : entries.size(), next_tag, [&](std::size_t tag) {
    out++->key = keys_by_tag[tag];
    in = after;
  });
  bytes.remove_prefix(static_cast<std::size_t>(in - bytes.data()));
  entries = entries.subspan(static_cast<std::size_t>(out - entries.data()));
}

/// A hand changes its speed by under 64 pixels from one flush to the next, so nearly every code is
/// `00`, or `010` and seven bits. The next ten bits look either up.
struct short_code {
  static constexpr unsigned max_bits = 10;

  /// 0 for any other code.
  std::uint8_t bits = 0;
  std::int8_t change = 0;
};

inline constexpr auto short_codes = [] {
  std::array<short_code, 1U << short_code::max_bits> all{};
  for (unsigned i = 0; i < 0b01'0000'0000; ++i) all[i] = {2, 0};
  for (int change = -64; change < 64; ++change) {
    all[0b010'0000000U | (static_cast<unsigned>(change) & 0x7FU)] = {
        short_code::max_bits, static_cast<std::int8_t>(change)};
  }
  return all;
}();

inline const short_code& short_code_at(std::uint64_t ahead) noexcept {
  return short_codes[static_cast<std::size_t>(ahead >> (64 - short_code::max_bits))];
}

/// Reads the positions of `entries` from `next` on, while both codes are short, and gives the place
/// where it stopped.
inline std::size_t read_warm_codes(bit_reader& bits, track_table& table,
                                   std::span<keyed_position> entries, std::size_t next) noexcept {
  track_pair* const tracks = table.tracks().data();
  const track_table::note* const opened = table.opened().data();
  // A local copy, which can stay in registers.
  bit_reader in = bits;
  std::uint64_t ahead = 0;
  const auto read_one = [&](std::size_t i) {
    const short_code& x = short_code_at(ahead);
    const short_code& y = short_code_at(ahead << x.bits);
    const unsigned width = unsigned{x.bits} + y.bits;
    // If x has no short code, y is the same lookup.
    if (y.bits == 0 || !in.has(width)) return false;
    if (!tracks[opened[i].slot_id].change_steps(x.change, y.change, entries[i].at)) return false;
    ahead <<= width;
    in.skip(width);
    return true;
  };
  // Each load waits for the codes before it, so one load serves two entries.
  while (next < entries.size()) {
    ahead = in.peek();
    if (!read_one(next) || ++next == entries.size() || !read_one(next)) break;
    ++next;
  }
  bits = in;
  return next;
}

}  // namespace roomwire::cursor::detail
