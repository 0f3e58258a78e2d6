#pragma once

#include <roomwire/testing/transport_checks.hpp>

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

// The transport checks, against a server that runs on a thread of its own.
namespace support {

class tcp_stream : public roomwire::testing::byte_stream {
 public:
  explicit tcp_stream(std::uint16_t port) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(port);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (::connect(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
      throw std::system_error{errno, std::generic_category(), "connect"};
    }
    const int on = 1;
    setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    fcntl(socket_, F_SETFL, O_NONBLOCK);
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  }
  ~tcp_stream() override { ::close(socket_); }

  std::size_t write(std::string_view bytes) override {
    const ssize_t size = ::write(socket_, bytes.data(), bytes.size());
    return size < 0 ? 0 : static_cast<std::size_t>(size);
  }

  bool read(std::string& into) override {
    std::array<char, 65536> buffer;
    ssize_t size = 0;
    while ((size = ::read(socket_, buffer.data(), buffer.size())) > 0) {
      into.append(buffer.data(), static_cast<std::size_t>(size));
    }
    return size < 0 && errno == EAGAIN;
  }

  [[nodiscard]] int descriptor() const { return socket_; }

 private:
  int socket_ = ::socket(AF_INET, SOCK_STREAM, 0);
};

class loopback_rig : public roomwire::testing::transport_rig {
 public:
  void on_hub(const std::function<void(roomwire::hub<>&)>& work) override {
    const auto done = std::make_shared<std::promise<void>>();
    post([&, done] {
      work(hub);
      done->set_value();
    });
    done->get_future().wait();
  }

  std::unique_ptr<roomwire::testing::byte_stream> connect() override {
    return std::make_unique<tcp_stream>(port);
  }

  void pause(roomwire::duration length) override { std::this_thread::sleep_for(length); }

 protected:
  virtual void post(std::function<void()> task) = 0;

  roomwire::hub<> hub{roomwire::seed{1}};
  std::uint16_t port = 0;
};

/// Long enough that a busy machine does not make a quiet client look silent.
inline constexpr std::chrono::seconds short_idle_timeout{2};

inline const std::vector<std::string> no_failures;

}  // namespace support
