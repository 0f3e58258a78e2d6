#pragma once

#include <roomwire/client/detail/context.hpp>
#include <roomwire/client/detail/dispatcher.hpp>
#include <roomwire/json/fields.hpp>
#include <roomwire/wire/refusal.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

namespace roomwire::detail::client_side {

/// What the server has said in `refused` and not yet ended. All but `find` are for a turn.
class refusal_list {
 public:
  refusal_list(context& shared, dispatcher& events) noexcept : shared_{&shared}, events_{&events} {}

  [[nodiscard]] std::optional<refusal> find(const request_name& asked) const {
    const auto found = all_.find(std::tuple{asked.topic, asked.service, asked.wants});
    if (found == all_.end()) return std::nullopt;
    return refusal{name_in(found->first), found->second.first, found->second.second};
  }

  void on_refused(const json::fields& frame) {
    auto asked = read_key(frame);
    if (!asked) return;
    if (all_.size() >= max_entries && !all_.contains(*asked)) {
      ++shared_->stats.refused;
      return;
    }
    const auto cause =
        read_named<refusal_cause>(frame["cause"], cause_names).value_or(refusal_cause::denied);
    std::string reason = frame["reason"].as_string().value_or("");
    if (reason.size() > max_text_size) reason = denial::forbidden;
    const auto& [name, why] =
        *all_.insert_or_assign(std::move(*asked), std::pair{cause, reason}).first;
    const refusal refused{name_in(name), cause, why.second};
    events_->on_refused(refused);
    shared_->notify(shared_->on_refusal, refused);
  }

  void on_ended(const json::fields& frame) {
    const auto asked = read_key(frame);
    if (!asked || all_.erase(*asked) == 0) return;
    events_->on_refusal_ended(name_in(*asked));
    shared_->notify(shared_->on_refusal_ended, name_in(*asked));
  }

  /// A new connection starts with none.
  void opened() {
    for (const auto& [name, why] : std::exchange(all_, {})) {
      shared_->notify(shared_->on_refusal_ended, name_in(name));
    }
  }

 private:
  /// Four times what a hub keeps by default.
  static constexpr std::size_t max_entries = 4096;
  static constexpr std::size_t max_text_size = 1024;

  using key = std::tuple<std::string, std::string, access>;

  static request_name name_in(const key& asked) noexcept {
    return {std::get<0>(asked), std::get<1>(asked), std::get<2>(asked)};
  }

  /// Nothing for a kind of request that a later protocol adds.
  static std::optional<key> read_key(const json::fields& frame) {
    auto topic = frame["topic"].as_string();
    auto service = frame["service"].as_string();
    const auto wants = read_named<access>(frame["wants"], access_names);
    if (!topic || !service || !wants) return std::nullopt;
    if (topic->size() > 3 * max_topic_length || service->size() > max_text_size)
      return std::nullopt;
    return key{std::move(*topic), std::move(*service), *wants};
  }

  context* shared_;
  dispatcher* events_;
  std::map<key, std::pair<refusal_cause, std::string>, std::less<>> all_;
};

}  // namespace roomwire::detail::client_side
