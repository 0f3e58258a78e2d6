#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

/// Perl's headers define `seed()`. A name is not taken for that macro if this follows it. It is not
/// for users, and may change.
#define ROOMWIRE_NOT_A_MACRO

namespace roomwire {

/// 128 secret bits from the host. Session ids, epochs, backoff jitter and the hashing of clients'
/// strings all derive from one, so equal seeds replay a run exactly.
///
///     roomwire::seed{std::random_device{}}   // in production
///     roomwire::seed{42}                     // in a test
class seed {
 public:
  /// Takes the two halves as they are. Clients must not be able to guess them.
  constexpr explicit seed ROOMWIRE_NOT_A_MACRO(std::uint64_t low, std::uint64_t high = 0) noexcept
      : key_{low, high} {}

  /// Draws from a generator of at least 32 random bits a call.
  template <std::invocable Generator>
  explicit seed ROOMWIRE_NOT_A_MACRO(Generator&& generator) {
    for (std::uint64_t& half : key_) {
      half = static_cast<std::uint32_t>(generator());
      half = half << 32U | static_cast<std::uint32_t>(generator());
    }
  }

  /// SipHash-1-3: outputs reveal neither the seed nor one another.
  [[nodiscard]] constexpr std::uint64_t hash(std::string_view bytes) const noexcept {
    sip state{key_};
    std::uint64_t word = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      word |= std::uint64_t{static_cast<std::uint8_t>(bytes[i])} << (8 * (i % 8));
      if (i % 8 == 7) {
        state.absorb(word);
        word = 0;
      }
    }
    return state.finish(word, bytes.size());
  }

  /// The hash of the eight bytes of `value`, least significant first.
  [[nodiscard]] constexpr std::uint64_t hash(std::uint64_t value) const noexcept {
    sip state{key_};
    state.absorb(value);
    return state.finish(0, sizeof value);
  }

  /// An independent seed for one purpose.
  [[nodiscard]] constexpr seed derive(std::string_view purpose) const noexcept {
    const std::uint64_t low = hash(purpose);
    return seed{low, hash(low)};
  }

  /// Whether it is one number below a million, as in a test, and so may be the same in every run.
  /// It is not for users, and may change.
  [[nodiscard]] constexpr bool is_small() const noexcept {
    return key_[1] == 0 && key_[0] < 1'000'000;
  }

 private:
  class sip {
   public:
    constexpr explicit sip(const std::array<std::uint64_t, 2>& key) noexcept
        : a_{key[0] ^ 0x736f6d6570736575U},
          b_{key[1] ^ 0x646f72616e646f6dU},
          c_{key[0] ^ 0x6c7967656e657261U},
          d_{key[1] ^ 0x7465646279746573U} {}

    constexpr void absorb(std::uint64_t word) noexcept {
      d_ ^= word;
      mix();
      a_ ^= word;
    }

    constexpr std::uint64_t finish(std::uint64_t tail, std::uint64_t size) noexcept {
      absorb(tail | size << 56U);
      c_ ^= 0xFFU;
      mix();
      mix();
      mix();
      return a_ ^ b_ ^ c_ ^ d_;
    }

   private:
    constexpr void mix() noexcept {
      a_ += b_;
      c_ += d_;
      b_ = std::rotl(b_, 13) ^ a_;
      d_ = std::rotl(d_, 16) ^ c_;
      a_ = std::rotl(a_, 32) + d_;
      c_ += b_;
      b_ = std::rotl(b_, 17) ^ c_;
      d_ = std::rotl(d_, 21) ^ a_;
      c_ = std::rotl(c_, 32);
    }

    std::uint64_t a_, b_, c_, d_;
  };

  std::array<std::uint64_t, 2> key_{};
};

/// The stream of random numbers that a seed stands for.
class random_stream {
 public:
  /// Equal seeds give equal streams.
  constexpr explicit random_stream(const seed& source) noexcept : seed_{source} {}

  /// The next 64 random bits.
  constexpr std::uint64_t next() noexcept { return seed_.hash(count_++); }

  /// Uniform in [0, 1).
  constexpr double fraction() noexcept { return static_cast<double>(next() >> 11U) * 0x1p-53; }

 private:
  seed seed_;
  std::uint64_t count_ = 0;
};

}  // namespace roomwire
