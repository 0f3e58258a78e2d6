#pragma once

#include <roomwire/client/codec.hpp>
#include <roomwire/json/build.hpp>
#include <roomwire/wire/control.hpp>
#include <roomwire/wire/refusal.hpp>

#include <algorithm>
#include <cstddef>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace roomwire::detail::client_side {

/// A client's codecs, by topic prefix.
class codec_registry {
 public:
  struct entry {
    /// The copy that holds this connection's state, made at its first frame.
    [[nodiscard]] std::shared_ptr<client_codec> in_use() {
      if (!live) live = std::make_shared<client_codec>(original);
      return live;
    }

    /// Counts a connection that ended out of step. After a stable one the count starts again.
    void count_fault(bool was_stable) noexcept {
      faults = was_stable && !is_disabled() ? 1 : (std::min)(faults + 1, max_faults);
    }

    /// A codec that keeps failing is no longer advertised, and the server then sends JSON.
    [[nodiscard]] bool is_disabled() const noexcept { return faults == max_faults; }

    std::string prefix;
    client_codec original;
    std::shared_ptr<client_codec> live{};
    unsigned faults = 0;
  };

  result<void> add(std::string_view prefix, client_codec codec) {
    if (!codec.decode == !codec.sink) {
      return error{errc::invalid_option, "a codec needs either decode or sink"};
    }
    entry* const old = find_exactly(prefix);
    std::size_t size = token_bytes(codec);
    for (const entry& each : entries_) size += &each == old ? 0 : token_bytes(each.original);
    if (size > max_token_bytes) return error{errc::too_large, "capabilities do not fit a hello"};

    if (old == nullptr) {
      entries_.push_back({std::string{prefix}, std::move(codec)});
      return {};
    }
    old->original = std::move(codec);
    old->faults = 0;
    // State that the server has built up stays with the functions that can read it.
    if (old->live && !old->live->is_stateful) old->live.reset();
    return {};
  }

  [[nodiscard]] entry* find_exactly(std::string_view prefix) noexcept {
    entry* const found = find(prefix);
    return found != nullptr && found->prefix == prefix ? found : nullptr;
  }

  /// By the longest prefix.
  [[nodiscard]] entry* find(std::string_view topic) noexcept {
    entry* best = nullptr;
    for (entry& each : entries_) {
      if (!topic.starts_with(each.prefix)) continue;
      if (best == nullptr || each.prefix.size() > best->prefix.size()) best = &each;
    }
    return best;
  }

  /// For a frame that could be any codec's. Says whether any was still advertised.
  bool count_fault_in_all(bool was_stable) noexcept {
    bool any = false;
    for (entry& each : entries_) {
      any = any || !each.is_disabled();
      each.count_fault(was_stable);
    }
    return any;
  }

  [[nodiscard]] json::object hello(bool binary) const {
    json::array tokens;
    tokens.add("batch").add("lease").add("relay.resync:1").add(refusals_capability);
    for (const entry& each : entries_) {
      if (!binary || each.is_disabled()) continue;
      for (const std::string& token : each.original.capabilities) tokens.add(token);
    }
    return control_frame("hello").add("caps", tokens);
  }

  void forget_states() noexcept {
    for (entry& each : entries_) each.live.reset();
  }

 private:
  static constexpr unsigned max_faults = 3;
  static constexpr std::size_t max_token_bytes = control_frame_limit - 128;

  static std::size_t token_bytes(const client_codec& codec) {
    std::size_t size = 0;
    for (const std::string& token : codec.capabilities) {
      size += json::to_text(token).str().size() + 1;
    }
    return size;
  }

  /// A list, since a codec may register another as it decodes.
  std::list<entry> entries_;
};

}  // namespace roomwire::detail::client_side
