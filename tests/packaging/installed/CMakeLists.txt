cmake_minimum_required(VERSION 3.21)
project(board LANGUAGES CXX)
add_executable(board room.cpp)

find_package(roomwire 0.2 REQUIRED)
target_link_libraries(board PRIVATE roomwire::roomwire)

add_executable(compiled_board EXCLUDE_FROM_ALL room.cpp)
target_link_libraries(compiled_board PRIVATE roomwire::compiled)

# A library that links it can be exported. CMake checks that as it generates the build.
add_library(rooms INTERFACE)
target_link_libraries(rooms INTERFACE roomwire::compiled)
install(TARGETS rooms EXPORT rooms)
install(EXPORT rooms DESTINATION share)
