#pragma once

#include <roomwire/cluster/detail/mirror.hpp>
#include <roomwire/cursor/service.hpp>

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire::cluster::detail {

/// The cursors of one topic.
class cursor_mirror final : public mirror {
 public:
  static constexpr lane carried = lane::cursors;

  cursor_mirror(context& shared, channel_map& all, std::string name, cursor::service& cursors)
      : mirror{shared, all, std::move(name), ++shared.lives}, cursors_{&cursors} {}

  /// A new cursor goes out with its first position, and a new user with the next flush.
  void join(std::string_view key, json::view user) {
    own_cursor& mine = own_[number_of(key)];
    mine.user = user;
    if (!mine.is_sent) return;
    renamed_.insert(number_of(key));
    flush_soon();
  }

  void move(std::span<const cursor::keyed_value> moves) {
    flush([&] {
      for (const auto& [key, data] : moves) {
        const std::uint64_t number = number_of(key);
        own_cursor& mine = own_[number];
        mine.data = data;
        const cursor_op op = std::exchange(mine.is_sent, true) ? cursor_op::move : cursor_op::join;
        write_cursor(next_entry(), {op, number, mine.user, data});
      }
    });
  }

  void remove(std::string_view key) {
    const auto gone = own_.extract(number_of(key));
    if (gone.empty() || !gone.mapped().is_sent) return;
    removed_.push_back(gone.key());
    renamed_.erase(gone.key());
    flush_soon();
  }

 private:
  struct own_cursor {
    json::text user;
    /// As last flushed, which the service's own `list` may be ahead of.
    json::text data{};
    bool is_sent = false;
  };

  struct their_cursor {
    std::string key;
    json::text user;
    std::uint64_t round = 0;
  };

  /// By node and number.
  using their_cursors = std::map<std::pair<std::uint64_t, std::uint64_t>, their_cursor>;

  [[nodiscard]] std::uint64_t number_of(std::string_view key) const noexcept {
    key.remove_prefix(shared().hub.node_prefix.size());
    std::uint64_t number = 0;
    std::from_chars(key.data(), key.data() + key.size(), number);
    return number;
  }

  void write_changes() override {
    for (const std::uint64_t number : removed_) {
      write_cursor(next_entry(), {cursor_op::remove, number});
    }
    removed_.clear();
    for (const std::uint64_t number : std::exchange(renamed_, {})) {
      write_cursor(next_entry(), {cursor_op::join, number, own_[number].user, own_[number].data});
    }
  }

  page write_state(std::string& out, bool is_first) override {
    std::size_t count = 0;
    auto next = is_first ? own_.begin() : own_.lower_bound(next_in_state_);
    for (; next != own_.end() && out.size() < page_bytes; ++next) {
      const auto& [number, mine] = *next;
      if (!mine.is_sent) continue;
      write_cursor(out, {cursor_op::join, number, mine.user, mine.data});
      ++count;
    }
    if (next != own_.end()) next_in_state_ = next->first;
    return {count, next == own_.end()};
  }

  void apply(const message& in, std::uint64_t round) override {
    for (const cursor_entry& entry : in.cursors) {
      const auto known = theirs_.find({in.from.node, entry.number});
      if (known == theirs_.end()) {
        // A move of a cursor whose join was lost waits for the state.
        if (entry.op == cursor_op::join) add(in.from.node, entry, round);
      } else if (entry.op == cursor_op::remove) {
        erase(known);
      } else {
        if (entry.op == cursor_op::join) set_user(known->second, entry.user);
        known->second.round = round;
        place(known->second, entry.data);
      }
    }
  }

  void add(std::uint64_t node, const cursor_entry& entry, std::uint64_t round) {
    their_cursor made{key_prefix_of(node) + std::to_string(entry.number), entry.user, round};
    if (place(made, entry.data)) theirs_.try_emplace({node, entry.number}, std::move(made));
  }

  void set_user(their_cursor& which, json::view user) {
    if (user.str() == which.user.str()) return;
    if (accepts(cursors_->set_user(topic(), which.key, user))) which.user = user;
  }

  bool place(const their_cursor& which, json::view data) {
    return accepts(cursors_->place(topic(), which.key, which.user, data));
  }

  their_cursors::iterator erase(their_cursors::iterator which) {
    cursors_->erase(topic(), which->second.key);
    return theirs_.erase(which);
  }

  void sweep(std::uint64_t node, std::uint64_t round) override {
    auto at = theirs_.lower_bound({node, 0});
    while (at != theirs_.end() && at->first.first == node) {
      at = at->second.round < round ? erase(at) : std::next(at);
    }
  }

  cursor::service* cursors_;
  std::map<std::uint64_t, own_cursor> own_;
  std::vector<std::uint64_t> removed_;
  std::set<std::uint64_t> renamed_;
  std::uint64_t next_in_state_ = 0;
  their_cursors theirs_;
};

}  // namespace roomwire::cluster::detail
