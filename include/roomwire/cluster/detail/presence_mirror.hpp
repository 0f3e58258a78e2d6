#pragma once

#include <roomwire/cluster/detail/mirror.hpp>
#include <roomwire/presence/service.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace roomwire::cluster::detail {

/// The members of one topic. The service merges the shares of a user who is on several nodes.
class presence_mirror final : public mirror {
 public:
  static constexpr lane carried = lane::presence;

  presence_mirror(context& shared, channel_map& all, std::string name, presence::service& members)
      : mirror{shared, all, std::move(name)}, members_{&members} {}

  /// `held` is unset for a member that this node no longer holds.
  void change(std::string_view key, std::optional<presence::share> held) {
    changed_.insert_or_assign(std::string{key}, std::move(held));
    flush_soon();
  }

 private:
  void write_changes() override {
    for (const auto& [key, held] : changed_)
      write_member(next_entry(), key, held ? &*held : nullptr);
    changed_.clear();
  }

  void write_state() override {
    for (const auto& [key, held] : members_->local_shares(topic())) {
      write_member(next_entry(), key, &held);
    }
  }

  [[nodiscard]] std::size_t size() const override { return members_->count(topic()); }

  void apply(const message& in, std::uint64_t round) override {
    const std::uint64_t node = in.from.node;
    for (const auto& [key, held] : in.members) {
      if (!held) {
        members_->withdraw(node, topic(), key);
        rounds_.erase({node, std::string{key}});
      } else if (accepts(members_->apply(node, topic(), key, *held))) {
        rounds_[{node, std::string{key}}] = round;
      }
    }
  }

  void sweep(std::uint64_t node, std::uint64_t round) override {
    auto at = rounds_.lower_bound({node, std::string{}});
    while (at != rounds_.end() && at->first.first == node) {
      if (at->second < round) {
        members_->withdraw(node, topic(), at->first.second);
        at = rounds_.erase(at);
      } else {
        ++at;
      }
    }
  }

  presence::service* members_;
  std::map<std::string, std::optional<presence::share>> changed_;
  /// Other nodes' members, by node and key.
  std::map<std::pair<std::uint64_t, std::string>, std::uint64_t> rounds_;
};

}  // namespace roomwire::cluster::detail
