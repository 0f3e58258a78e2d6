#pragma once

#include <roomwire/adapters/detail/socket_url.hpp>
#include <roomwire/testing/detail/websocket_frame.hpp>

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clip.hpp"
#include "frames/captured_message.hpp"
#include "frames/text_file.hpp"
#include "websocket_client.hpp"

namespace roomwire::tool::live {

struct endpoint {
  detail::socket_url url;
  std::shared_ptr<const addrinfo> addresses;
};

inline endpoint resolve(const detail::socket_url& url) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const int failed =
      getaddrinfo(url.host.c_str(), std::to_string(url.port).c_str(), &hints, &found);
  if (failed != 0) throw std::runtime_error{url.host + ": " + gai_strerror(failed)};
  return {url, {found, freeaddrinfo}};
}

/// A WebSocket client that never blocks. It is not Beast's, which would double the time that these
/// commands take to compile.
class client_socket {
 public:
  using opcode = testing::detail::opcode;

  /// While this is off it reads nothing, and the server's queue for it fills.
  bool reading = true;

  /// `server` must outlive it.
  client_socket(const endpoint& server, const std::string& query)
      : authority_{server.url.authority}, next_address_{server.addresses.get()} {
    detail::socket_url url = server.url;
    url.target = with_query(url.target, query);
    out_ = upgrade_request(url);
    dial(EADDRNOTAVAIL);
  }

  client_socket(const client_socket&) = delete;
  client_socket& operator=(const client_socket&) = delete;
  ~client_socket() {
    if (upgraded_) close();
    if (fd_ >= 0 && connected_) write_some();
    end("");
  }

  void send(opcode kind, std::string payload) {
    if (!closing_)
      testing::detail::write_frame(out_, {kind, std::move(payload)}, "\x5a\x13\x7e\x37");
  }

  void close() {
    send(opcode::close, testing::detail::close_payload(1000, ""));
    closing_ = true;
  }

  /// Ends the connection with no close frame. The first `cause` is kept.
  void end(const std::string& cause) {
    if (ending_.empty()) ending_ = cause;
    if (fd_ >= 0) ::close(std::exchange(fd_, -1));
  }

  [[nodiscard]] bool is_upgraded() const noexcept { return upgraded_; }
  /// Why it has ended; empty while it has not.
  [[nodiscard]] const std::string& ending() const noexcept { return ending_; }
  /// 0 if no close frame has brought one.
  [[nodiscard]] int close_code() const noexcept { return close_code_; }

  [[nodiscard]] pollfd interest() const noexcept {
    const auto events = static_cast<short>((reading ? POLLIN : 0) | (out_.empty() ? 0 : POLLOUT));
    return {events == 0 ? -1 : fd_, events, 0};
  }

  /// Moves what it can, both ways, and gives the messages that have arrived.
  std::vector<captured_message> pump() {
    std::vector<captured_message> arrived;
    if (fd_ < 0 || !finish_dial()) return arrived;
    write_some();
    if (!reading) return arrived;
    const bool is_open = read_some();
    if (!upgraded_) read_upgrade();
    std::string_view rest = in_;
    while (upgraded_ && fd_ >= 0) {
      auto frame = testing::detail::take_frame(rest);
      if (!frame) break;
      handle(*frame, arrived);
    }
    in_.erase(0, in_.size() - rest.size());
    if (in_.size() + partial_.bytes.size() > max_line_bytes)
      end("the server sent over 16 MiB in one piece");
    if (!is_open) end("the server dropped the connection, with no close frame");
    return arrived;
  }

 private:
  /// Tries the next address; `cause` is why the last one failed.
  void dial(int cause) {
    for (; next_address_ != nullptr; cause = errno) {
      const addrinfo& address = *std::exchange(next_address_, next_address_->ai_next);
      end("");
      fd_ = socket(address.ai_family, address.ai_socktype, address.ai_protocol);
      if (fd_ < 0) continue;
      fcntl(fd_, F_SETFL, O_NONBLOCK);
      set_option(IPPROTO_TCP, TCP_NODELAY, 1);
      // Over loopback the two kernels' buffers would hold megabytes, and hide a stall.
      set_option(IPPROTO_TCP, TCP_MAXSEG, 1400);
      set_option(SOL_SOCKET, SO_RCVBUF, 65536);
      if (connect(fd_, address.ai_addr, address.ai_addrlen) == 0 || errno == EINPROGRESS) return;
    }
    end("cannot connect to " + authority_ + ": " + std::strerror(cause));
  }

  void set_option(int level, int name, int value) const {
    setsockopt(fd_, level, name, &value, sizeof value);
  }

  bool finish_dial() {
    pollfd ready{fd_, POLLOUT, 0};
    if (connected_ || poll(&ready, 1, 0) <= 0) return connected_;
    int cause = 0;
    socklen_t size = sizeof cause;
    getsockopt(fd_, SOL_SOCKET, SO_ERROR, &cause, &size);
    connected_ = cause == 0;
    if (!connected_) dial(cause);
    return connected_;
  }

  /// A write that fails is left for reading to explain: a close frame may be waiting.
  void write_some() {
    if (out_.empty()) return;
    const ssize_t sent = write(fd_, out_.data(), out_.size());
    if (sent >= 0) out_.erase(0, static_cast<std::size_t>(sent));
    if (sent < 0 && errno != EAGAIN && errno != EINTR) out_.clear();
  }

  /// False at the end of the stream.
  bool read_some() {
    std::array<char, 65536> chunk;
    const ssize_t size = read(fd_, chunk.data(), chunk.size());
    if (size > 0) in_.append(chunk.data(), static_cast<std::size_t>(size));
    return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
  }

  void read_upgrade() {
    if (in_.find('\n') != std::string::npos && !in_.starts_with("HTTP/1.1 101")) {
      return end("the upgrade was answered with " +
                 clip(in_.substr(0, in_.find_first_of("\r\n")), 80));
    }
    const std::size_t size = in_.find("\r\n\r\n");
    upgraded_ = size != std::string::npos;
    if (upgraded_) in_.erase(0, size + 4);
  }

  void handle(testing::detail::websocket_frame& frame, std::vector<captured_message>& arrived) {
    if (frame.compressed) return end("the server compressed a message, which was not offered");
    switch (frame.kind) {
      case opcode::ping: return send(opcode::pong, std::move(frame.payload));
      case opcode::pong: return;
      case opcode::close: return closed_with(frame.payload);
      case opcode::text:
      case opcode::binary: partial_ = {{}, frame.kind == opcode::text}; break;
      case opcode::continuation: break;
      default: return end("the server sent what is no WebSocket frame");
    }
    partial_.bytes += frame.payload;
    if (frame.last) arrived.push_back(std::exchange(partial_, {}));
  }

  void closed_with(const std::string& payload) {
    close_code_ = close_code_in(payload).value_or(0);
    close();
    write_some();
    end("the server closed the connection with " +
        (close_code_ == 0 ? "no code" : "code " + std::to_string(close_code_)));
  }

  std::string authority_;
  const addrinfo* next_address_;
  int fd_ = -1;
  std::string out_;
  std::string in_;
  captured_message partial_;
  bool connected_ = false;
  bool upgraded_ = false;
  bool closing_ = false;
  int close_code_ = 0;
  std::string ending_;
};

}  // namespace roomwire::tool::live
