#pragma once

#include <roomwire/cluster/detail/channel.hpp>
#include <roomwire/cluster/detail/event_source.hpp>

#include <optional>

namespace roomwire::cluster::detail {

/// A channel that has an `event_source` while this node has lately published on it.
class publishing_channel : public channel {
 public:
  using channel::channel;

  void on_linked(duration outage) override {
    channel::on_linked(outage);
    if (!source_) return;
    source_->on_linked();
    wake_by(source_->next_deadline());
  }

  void on_message(const message& in) final {
    if (in.from.type != kind::ask) return on_source_message(in);
    if (source_) source_->on_ask(in);
  }

  void leave() final {
    if (source_) source_->leave();
    set_listening(false);
  }

 protected:
  /// From another node's source.
  virtual void on_source_message(const message& in) = 0;

  [[nodiscard]] bool has_source() const noexcept { return source_.has_value(); }

  /// Made if there is none.
  event_source& source() { return source_ ? *source_ : source_.emplace(shared(), name()); }

  void end_source() {
    source_->leave();
    source_.reset();
  }

  /// Does what is due of the source, and gives its next deadline, or `never` if it has ended.
  time_point advance_source(time_point now) {
    const time_point due = source_ ? source_->on_time(now) : never;
    if (source_ && due == never) end_source();
    return due;
  }

 private:
  std::optional<event_source> source_;
};

}  // namespace roomwire::cluster::detail
