file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
if(NOT ROOMWIRE_WITH_BEAST)
  list(FILTER sources EXCLUDE REGEX "^(serve|load)")
endif()

add_executable(roomwire_tool ${sources})
set_target_properties(roomwire_tool PROPERTIES
  OUTPUT_NAME roomwire RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(roomwire_tool PRIVATE .)
target_link_libraries(roomwire_tool PRIVATE
  roomwire::roomwire roomwire_warnings roomwire_sanitizers
  $<TARGET_NAME_IF_EXISTS:roomwire_beast> $<TARGET_NAME_IF_EXISTS:roomwire_hiredis>)
roomwire_embed(roomwire_tool board board)
