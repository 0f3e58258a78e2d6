#pragma once

#include <roomwire/adapters/detail/beast_handler.hpp>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <utility>

namespace roomwire {

/// Accepts sockets until it is destroyed, whatever fails. When the process has no file descriptor
/// left, newcomers wait in the system's backlog and it tries again every 100 ms.
///
/// It belongs to the acceptor's executor, and calls its handlers there. What they throw leaves
/// `io_context::run`, which may be called again.
class beast_listener {
 public:
  /// Asio's name, for short.
  using tcp = boost::asio::ip::tcp;
  /// Takes each accepted socket, which is on the acceptor's executor.
  using socket_handler = std::function<void(tcp::socket)>;
  /// Is told why an accept failed. The listener tries again by itself.
  using failure_handler = std::function<void(boost::system::error_code)>;

  /// `acceptor` is listening already. `on_failure` hears of each accept that fails.
  beast_listener(tcp::acceptor acceptor, socket_handler on_socket, failure_handler on_failure = {})
      : endpoint_{acceptor.local_endpoint()},
        loop_{std::make_shared<loop>(std::move(acceptor), std::move(on_socket),
                                     std::move(on_failure))} {
    loop_->accept();
  }
  beast_listener(const beast_listener&) = delete;
  beast_listener& operator=(const beast_listener&) = delete;
  /// Closes the acceptor. Sockets that it has handed over stay open.
  ~beast_listener() { loop_->close(); }

  /// Where it listens.
  [[nodiscard]] const tcp::endpoint& endpoint() const noexcept { return endpoint_; }

 private:
  /// Apart from the listener, since an accept may complete after that has gone.
  class loop : public std::enable_shared_from_this<loop> {
   public:
    loop(tcp::acceptor acceptor, socket_handler on_socket, failure_handler on_failure)
        : acceptor_{std::move(acceptor)},
          on_socket_{std::move(on_socket)},
          on_failure_{std::move(on_failure)} {
      acceptor_.non_blocking(true);
      // Or else Asio, on meeting one, would block until the next connection.
      acceptor_.set_option(tcp::acceptor::enable_connection_aborted{true});
    }

    void accept() {
      if (!acceptor_.is_open()) return;
      acceptor_.async_accept([self = shared_from_this()](error_code failed, tcp::socket socket) {
        if (!self->acceptor_.is_open()) return;
        if (failed == boost::asio::error::connection_aborted) return self->accept();
        if (failed) return self->accept_later(failed);
        self->take(std::move(socket));
      });
    }

    void close() noexcept {
      error_code ignored;
      acceptor_.close(ignored);
    }

   private:
    using error_code = boost::system::error_code;

    /// With one, a crowd would wait for as many iterations of a busy loop as it has people.
    static constexpr int accepts_at_once = 16;

    void take(tcp::socket socket) {
      error_code none_left;
      for (int taken = 1; !none_left; ++taken) {
        detail::throw_later(pause_.get_executor(), [&] { on_socket_(std::move(socket)); });
        if (taken == accepts_at_once) break;
        socket = acceptor_.accept(none_left);
      }
      accept();
    }

    /// Trying again at once would spin.
    void accept_later(error_code cause) {
      pause_.expires_after(std::chrono::milliseconds{100});
      pause_.async_wait([self = shared_from_this()](error_code /*cancelled*/) { self->accept(); });
      if (on_failure_) on_failure_(cause);
    }

    tcp::acceptor acceptor_;
    boost::asio::steady_timer pause_{acceptor_.get_executor()};
    socket_handler on_socket_;
    failure_handler on_failure_;
  };

  tcp::endpoint endpoint_;
  std::shared_ptr<loop> loop_;
};

}  // namespace roomwire
