find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp support/*.cpp)
if(NOT ROOMWIRE_WITH_PEERS)
  list(FILTER sources EXCLUDE REGEX "_peer_bench\\.cpp$")
endif()
if(NOT ROOMWIRE_WITH_BEAST)
  list(FILTER sources EXCLUDE REGEX "_socket_bench\\.cpp$")
endif()

# One unit for each workload, so that adding one does not change how the others are inlined.
add_executable(roomwire_bench ${sources})
target_include_directories(roomwire_bench PRIVATE . ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(roomwire_bench PRIVATE -O2)
target_compile_definitions(roomwire_bench PRIVATE NDEBUG)
target_link_libraries(roomwire_bench PRIVATE
  roomwire::roomwire roomwire_warnings benchmark::benchmark $<TARGET_NAME_IF_EXISTS:roomwire_beast>)
if(ROOMWIRE_WITH_PEERS)
  find_package(ZLIB REQUIRED)
  target_link_libraries(roomwire_bench PRIVATE simdjson::simdjson ZLIB::ZLIB roomwire_bench_peers)
  add_subdirectory(peers)
endif()
