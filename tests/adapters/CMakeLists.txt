# Each file's name starts with the library that it needs. Those for uWebSockets are not built.

if(TARGET roomwire_beast)
  find_package(OpenSSL 3 REQUIRED)
  file(GLOB sources CONFIGURE_DEPENDS beast*_test.cpp)
  roomwire_add_tests(beast SOURCES ${sources} LIBRARIES roomwire_beast OpenSSL::SSL)
endif()

if(TARGET roomwire_libwebsockets)
  roomwire_add_tests(libwebsockets SOURCES libwebsockets_test.cpp LIBRARIES roomwire_libwebsockets)
endif()
