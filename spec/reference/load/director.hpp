#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "load/participant.hpp"
#include "load/report.hpp"

namespace roomwire::tool {

/// Takes a run through its stages: input, settling, the verdict, and leaving.
class director {
 public:
  /// It fills in `outcome`.
  director(const load_settings& settings, load_report& outcome)
      : settings_{&settings},
        report_{&outcome},
        stage_{io_.get_executor(), settings, random_stream{seed{std::random_device{}}},
               ledger{std::random_device{}(), settings.clients, kept_moves(settings)},
               outcome.delays} {}

  void run() {
    interrupts_.async_wait([this](boost::system::error_code /*never*/, int /*which*/) {
      is_interrupted_ = true;
      interrupts_.clear();
    });
    while (seats_.size() < settings_->clients) {
      seats_.push_back(std::make_unique<participant>(stage_, seats_.size()));
    }
    report_->clients = seats_.size();
    drive();
    settle();
    report_->whole = totals();
    dismiss();
  }

 private:
  using clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds beat{50};
  static constexpr double first_connection_seconds = 5;

  /// Ten seconds of them.
  static std::size_t kept_moves(const load_settings& settings) {
    return static_cast<std::size_t>(std::clamp(settings.moves_a_second * 10, 16.0, 1024.0));
  }

  static double seconds_since(time_point start) {
    return std::chrono::duration<double>{clock::now() - start}.count();
  }

  /// Lets the sockets work for one beat, and gives the seconds that it really took.
  double pass_beat() {
    const time_point start = clock::now();
    io_.restart();
    io_.run_for(beat);
    std::erase_if(leaving_, [](const auto& each) { return each->has_gone(); });
    if (!has_connected_) has_connected_ = totals().opens > 0;
    if (!has_connected_ && seconds_since(started_) > first_connection_seconds) {
      throw std::runtime_error{"no client could connect: " + seats_.front()->last_failure()};
    }
    return seconds_since(start);
  }

  void drive() {
    const double progress_period = settings_->seconds > 120 ? 10 : 1;
    while (seconds_since(started_) < settings_->seconds && !is_interrupted_) {
      disturb(pass_beat());
      if (seconds_since(told_at_) >= progress_period) tell_progress();
    }
    report_->seconds = seconds_since(started_);
    report_->traffic = totals();
  }

  void disturb(double seconds) {
    const auto happens = [&](double times_a_minute) {
      return stage_.dice.fraction() < times_a_minute * seconds / 60;
    };
    for (std::size_t seat = 0; seat < seats_.size(); ++seat) {
      participant& who = *seats_[seat];
      if (happens(settings_->pans)) who.pan();
      if (happens(settings_->stalls) && who.stall()) ++report_->stalls;
      if (happens(settings_->cuts) && who.cut()) ++report_->cuts;
      if (happens(settings_->churn) && who.is_open()) replace(seat);
    }
  }

  void replace(std::size_t seat) {
    ++report_->replaced;
    seats_[seat]->leave();
    departed_ += seats_[seat]->stats();
    leaving_.push_back(std::exchange(seats_[seat], std::make_unique<participant>(stage_, seat)));
  }

  /// Agreement must last a while, since a stale frame may still be on its way.
  void settle() {
    constexpr double proof_seconds = 0.5;
    for (const auto& each : seats_) each->calm_down();
    const time_point stopped = clock::now();
    time_point last_wrong = stopped;
    for (;;) {
      pass_beat();
      const auto is_wrong = [](const auto& each) { return !each->fault().empty(); };
      if (std::any_of(seats_.begin(), seats_.end(), is_wrong)) {
        last_wrong = clock::now();
        if (seconds_since(stopped) >= settings_->settle_seconds) break;
      } else if (seconds_since(last_wrong) >= proof_seconds) {
        break;
      }
      if (seconds_since(told_at_) >= 1) tell_progress();
    }
    report_->settle_seconds = std::chrono::duration<double>{last_wrong - stopped}.count();
    for (std::size_t seat = 0; seat < seats_.size(); ++seat) {
      const std::string fault = seats_[seat]->fault();
      if (!fault.empty()) report_->faults.push_back(stage_.truth.id_of(seat) + " " + fault);
    }
  }

  void dismiss() {
    has_connected_ = true;
    for (auto& each : std::exchange(seats_, {})) {
      each->leave();
      leaving_.push_back(std::move(each));
    }
    while (!leaving_.empty()) pass_beat();
  }

  [[nodiscard]] load_totals totals() const {
    load_totals all = departed_;
    for (const auto& each : seats_) all += each->stats();
    return all;
  }

  void tell_progress() {
    const load_totals now = totals();
    const double span = seconds_since(std::exchange(told_at_, clock::now()));
    const auto open = std::count_if(seats_.begin(), seats_.end(),
                                    [](const auto& each) { return each->is_open(); });
    static_cast<void>(
        std::fprintf(stderr, "%5.0f s  %td of %zu connected  %.0f messages/s  %.0f bytes/s%s\n",
                     seconds_since(started_), open, seats_.size(),
                     static_cast<double>(now.messages_in - told_.messages_in) / span,
                     static_cast<double>(now.bytes_in - told_.bytes_in) / span,
                     report_->seconds > 0 ? "  settling" : ""));
    told_ = now;
  }

  const load_settings* settings_;
  load_report* report_;
  boost::asio::io_context io_{1};
  /// The first ends the input early. A second ends the process.
  boost::asio::signal_set interrupts_{io_, SIGINT};
  load_stage stage_;
  std::vector<std::unique_ptr<participant>> seats_;
  std::vector<std::unique_ptr<participant>> leaving_;
  load_totals departed_;
  time_point started_ = clock::now();
  time_point told_at_ = started_;
  load_totals told_;
  bool has_connected_ = false;
  bool is_interrupted_ = false;
};

}  // namespace roomwire::tool
