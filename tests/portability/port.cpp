// The library as a port for `roomwire conform`, so that a build for another processor or standard
// library is judged by a native one. With an argument, it must run where the decimal mark is that.
#include "conform/port.hpp"

#include <clocale>
#include <iostream>
#include <string>
#include <string_view>

int main(int argc, char** argv) {
  static_cast<void>(std::setlocale(LC_NUMERIC, ""));
  if (argc > 1 && std::string_view{argv[1]} != std::localeconv()->decimal_point) {
    std::cerr << "The locale has another decimal mark than " << argv[1] << '\n';
    return 1;
  }
  const auto library = roomwire::tool::make_library_port();
  for (std::string request; std::getline(std::cin, request);) {
    std::cout << library->answer(request) << '\n' << std::flush;
  }
}
