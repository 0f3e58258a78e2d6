#pragma once

#include <roomwire/base/detail/completes.hpp>
#include <roomwire/base/turn_queue.hpp>
#include <roomwire/server/connection.hpp>
#include <roomwire/wire/codec.hpp>

#include <cstddef>
#include <optional>
#include <utility>

namespace roomwire::detail {

/// The state that a codec has for each connection. A stateless one has none.
template <class Codec>
class codec_states {
 public:
  codec_states(Codec& /*codec*/, turn_queue& /*turns*/) noexcept {}

  void close(const connection& /*client*/) noexcept {}
  [[nodiscard]] std::size_t attached() const noexcept { return 0; }
};

template <declares_state Codec>
class codec_states<Codec> {
 public:
  struct link {
    const connection* client = nullptr;
    std::optional<typename Codec::state> state;
    /// The client's state has parted from ours, so it gets JSON until it closes.
    bool poisoned = false;
  };

  codec_states(Codec& codec, turn_queue& turns) noexcept : codec_{&codec}, turns_{&turns} {}
  codec_states(const codec_states&) = delete;
  codec_states& operator=(const codec_states&) = delete;
  ~codec_states() {
    links_.for_each([this](connection_id /*id*/, link& each) {
      if (each.state) completes([&] { call_detach(each); });
    });
  }

  /// Attaches at the first call. An `attach` that throws has given no state.
  link& open(const connection& client) {
    if (link* const found = links_.find(client.id())) return *found;
    link& made = links_.emplace(client.id());
    made.client = &client;
    turns_->guarded([&] {
      if constexpr (has_attach<Codec, connection>) {
        if (auto state = codec_->attach(client)) made.state.emplace(std::move(*state));
      } else {
        made.state.emplace();
      }
    });
    if (made.state) ++attached_;
    return made;
  }

  void poison(link& broken) {
    broken.poisoned = true;
    detach(broken);
  }

  void close(const connection& client) {
    if (link* const found = links_.find(client.id())) detach(*found);
    links_.erase(client.id());
  }

  [[nodiscard]] std::size_t attached() const noexcept { return attached_; }

 private:
  void detach(link& ending) {
    if (!ending.state) return;
    turns_->guarded([&] { call_detach(ending); });
    ending.state.reset();
    --attached_;
  }

  void call_detach([[maybe_unused]] link& ending) {
    if constexpr (has_detach<Codec, connection>) codec_->detach(*ending.client, *ending.state);
  }

  Codec* codec_;
  turn_queue* turns_;
  per_connection<link> links_;
  std::size_t attached_ = 0;
};

}  // namespace roomwire::detail
