// Compiles as it is. Each ROOMWIRE_WITH... macro takes one thing away, and it must then be refused.
#include <roomwire/wire/transport.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

struct my_socket {
#if defined(ROOMWIRE_WITH_VOID_SEND)
  void send(const roomwire::message& out);
#elif !defined(ROOMWIRE_WITHOUT_SEND)
  roomwire::send_status send(const roomwire::message& out);
#endif
#ifndef ROOMWIRE_WITHOUT_BUFFERED_AMOUNT
  std::size_t buffered_amount() const;
#endif
#ifndef ROOMWIRE_WITHOUT_CLOSE
  void close(std::uint16_t code, std::string_view reason);
#endif
};

// As `hub::opened` and the client take theirs.
void adopt(roomwire::transport_ref socket);

void hand_over(my_socket& socket) { adopt(socket); }
