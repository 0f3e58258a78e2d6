#pragma once

#include <roomwire/cluster/detail/channel.hpp>
#include <roomwire/cluster/detail/peer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

namespace roomwire::cluster::detail {

/// A channel on which each node keeps the others' copies of its own entries up to date.
///
/// Entries are whole values, so the latest is all that matters. A node numbers its messages, and
/// beats when it has none. Another that finds a number missing goes on applying what comes, and
/// asks for the whole state; once it has every page of that, it removes what no page named.
class mirror : public channel {
 public:
  using channel::channel;

  /// The topic has its first local connection, or has lost its last.
  void set_occupied(bool is_occupied) {
    is_occupied_ = is_occupied;
    if (is_occupied) set_listening(true);
    flush_soon();
  }

  /// The hub has lost its copies of the other nodes' entries.
  void ask_everyone_again() {
    for (auto& [node, each] : sources_) {
      each.copy = copy_state::stale;
      each.fall_behind(shared().now());
      wake_by(each.next_deadline());
    }
  }

  void on_listening() override {
    const time_point now = shared().now();
    is_alone_from_ = now + shared().options.heartbeat;
    answers_due_ = now + shared().options.retry;
    say({own(kind::ask)});
    // Others cannot have had anything from before this.
    if (seq_ > 0) owe_state();
  }

  void on_message(const message& in) override {
    source* const from = hear(in.from);
    if (from == nullptr) return;
    if (in.from.type == kind::bye) return drop(in.from.node);
    if (in.from.type == kind::ask && (in.to == 0 || in.to == shared().id)) owe_state();
    follow(*from, in);
    if (from->copy == copy_state::whole) {
      from->catch_up();
    } else {
      const bool is_on_its_way = from->copy == copy_state::loading || in.from.type == kind::ask;
      const duration wait = is_on_its_way ? shared().options.retry : duration::zero();
      from->fall_behind((std::max)(shared().now() + wait, answers_due_));
    }
    wake_by(from->next_deadline());
  }

  void sign_off() override {
    say({own(kind::bye)});
    set_listening(false);
  }

 protected:
  /// Applies the entries of a message, and marks them with `round`.
  virtual void apply(const message& in, std::uint64_t round) = 0;
  /// Removes the node's entries that are marked with less than `round`.
  virtual void sweep(std::uint64_t node, std::uint64_t round) = 0;
  /// Each of these calls `next_entry` for all that it has to say.
  virtual void write_changes() = 0;
  virtual void write_state() = 0;
  /// How many entries the topic has, on all nodes.
  [[nodiscard]] virtual std::size_t size() const = 0;

  /// Takes the hub's answer to an entry, in `apply`. One that met a cap is asked for again.
  bool accepts(const result<void>& outcome) noexcept {
    if (!outcome && outcome.error().code == errc::limit_reached) has_met_cap_ = true;
    return shared().accepts(outcome);
  }

  /// Where to append an entry.
  std::string& next_entry() {
    if (shared().entries.size() >= page_bytes) send_page(false);
    return shared().entries;
  }

  void flush_soon() {
    flush_at_ = (std::min)(flush_at_, shared().now() + shared().options.gather);
    wake_by(flush_at_);
  }

  /// Sends what `write_changes` has, and whatever `write_more` adds.
  template <class Write>
  void flush(Write write_more) {
    begin(kind::changes);
    write_changes();
    write_more();
    if (!shared().entries.empty()) send_page(true);
  }

 private:
  enum class copy_state : std::uint8_t { whole, stale, loading };

  struct source : peer {
    using peer::peer;

    copy_state copy = copy_state::whole;
    std::uint64_t round = 0;
    /// The hub has had no room for an entry of this round.
    bool is_partial = false;
  };

  static constexpr std::uint64_t every_round = ~std::uint64_t{0};

  [[nodiscard]] header own(kind type) const noexcept { return {type, shared().id, life_, seq_}; }

  void say(const message& head, std::string_view body = {}) {
    shared().send(name(), head, body);
    beat_at_ = shared().now() + shared().options.heartbeat;
  }

  void begin(kind type) {
    shared().entries.clear();
    writing_ = type;
    is_first_page_ = true;
  }

  void send_page(bool is_last) {
    ++seq_;
    // With nobody to hear it, the next beat's seq is enough to put right a node that was
    // overlooked.
    if (!sources_.empty() || shared().now() < is_alone_from_) {
      say({.from = own(writing_), .is_first = is_first_page_, .is_last = is_last},
          shared().entries);
    }
    is_first_page_ = false;
    shared().entries.clear();
  }

  /// One answer serves all who ask before it goes.
  void owe_state() {
    if (state_at_ != never) return;
    state_at_ = (std::max)(shared().book_repair(size() + 1), next_state_from_);
    wake_by(state_at_);
  }

  void send_state(time_point now) {
    flush([] {});
    begin(kind::state);
    write_state();
    send_page(true);
    ++shared().stats.repairs_given;
    state_at_ = never;
    next_state_from_ = now + shared().options.retry / 8;
  }

  /// Null for a message from an earlier life, or from one node too many.
  source* hear(const header& from) {
    auto found = sources_.find(from.node);
    if (found == sources_.end()) {
      if (!shared().admits_node(sources_.size())) return nullptr;
      found = sources_.try_emplace(from.node, from.life).first;
    }
    source& known = found->second;
    if (from.life < known.life) return nullptr;
    if (from.life > known.life) {
      known.life = from.life;
      known.seq = 0;
      known.copy = copy_state::stale;
    }
    known.hear(shared());
    return &known;
  }

  void follow(source& from, const message& in) {
    if (in.from.seq <= from.seq) return;
    const bool has_entries = in.from.type == kind::changes || in.from.type == kind::state;
    if (!has_entries || in.from.seq > from.seq + 1) from.copy = copy_state::stale;
    from.seq = in.from.seq;
    // A state that another node asked for holds nothing new.
    if (!has_entries || (in.from.type == kind::state && from.copy == copy_state::whole)) return;

    if (in.is_first) {
      from.copy = copy_state::loading;
      from.is_partial = false;
      ++from.round;
    }
    apply(in, from.round);
    if (std::exchange(has_met_cap_, false)) from.is_partial = true;
    if (in.is_last && from.copy == copy_state::loading) {
      sweep(in.from.node, from.round);
      from.copy = copy_state::whole;
    }
    if (from.is_partial && from.copy == copy_state::whole) from.copy = copy_state::stale;
  }

  void drop(std::uint64_t node) {
    sweep(node, every_round);
    sources_.erase(node);
  }

  time_point on_time(time_point now) override {
    if (flush_at_ <= now) {
      if (!is_occupied_) {
        sign_off();
        while (!sources_.empty()) drop(sources_.begin()->first);
        return never;
      }
      flush_at_ = never;
      flush([] {});
    }
    if (state_at_ <= now) send_state(now);
    const time_point sources_due = tend_sources(now);
    if (beat_at_ <= now) say({own(kind::beat)});
    return (std::min)({flush_at_, state_at_, beat_at_, sources_due});
  }

  time_point tend_sources(time_point now) {
    time_point next = never;
    for (auto at = sources_.begin(); at != sources_.end();) {
      auto& [node, each] = *at++;
      if (each.has_expired(now)) {
        ++shared().stats.expiries;
        drop(node);
        continue;
      }
      if (each.take_ask(now, shared().options)) {
        ++shared().stats.repairs_asked;
        say({.from = own(kind::ask), .to = node});
      }
      next = (std::min)(next, each.next_deadline());
    }
    return next;
  }

  std::uint64_t life_ = ++shared().lives;
  std::uint64_t seq_ = 0;
  std::map<std::uint64_t, source> sources_;
  bool is_occupied_ = false;
  bool has_met_cap_ = false;

  kind writing_ = kind::changes;
  bool is_first_page_ = false;

  time_point flush_at_ = never;
  time_point state_at_ = never;
  time_point beat_at_ = shared().now() + shared().options.heartbeat;
  time_point next_state_from_ = shared().now();
  /// Until these, nodes may yet answer the `ask` that this one began with.
  time_point answers_due_ = shared().now();
  time_point is_alone_from_ = never;
};

}  // namespace roomwire::cluster::detail
