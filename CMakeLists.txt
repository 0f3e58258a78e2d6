cmake_minimum_required(VERSION 3.21...3.31)
project(roomwire VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Live cursors and presence over WebSocket")

add_library(roomwire INTERFACE)
add_library(roomwire::roomwire ALIAS roomwire)
target_include_directories(roomwire INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(roomwire INTERFACE cxx_std_20)
include(.cmake/compiled.cmake)

# A parent project that installs a target of its own which links this one must turn this on.
option(ROOMWIRE_INSTALL "Install the headers and the package files" ${PROJECT_IS_TOP_LEVEL})
if(ROOMWIRE_INSTALL)
  include(.cmake/install.cmake)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

option(ROOMWIRE_BUILD_TESTS "Build the tests (Catch2) and the tool" OFF)
option(ROOMWIRE_BUILD_TOOL "Build the roomwire tool" OFF)
option(ROOMWIRE_BUILD_FUZZERS "Build the fuzzers (clang and libFuzzer)" OFF)
option(ROOMWIRE_BUILD_BENCHMARKS "Build the benchmarks (Google Benchmark)" OFF)

include(.cmake/flags.cmake)
include(.cmake/dependencies.cmake)
include(.cmake/embed.cmake)
target_link_libraries(roomwire_compiled PRIVATE roomwire_warnings roomwire_sanitizers)

if(ROOMWIRE_BUILD_TOOL OR ROOMWIRE_BUILD_TESTS)
  add_subdirectory(spec/reference)
endif()
if(ROOMWIRE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(ROOMWIRE_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
if(ROOMWIRE_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
