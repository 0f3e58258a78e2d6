set(include_dir ${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include_dir} ${include_dir}/*.hpp)

# Adds an object library with one unit for each of the headers, which includes nothing else.
function(compile_alone target)
  set(units "")
  foreach(header IN LISTS ARGN)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "#include <${header}>\n")
    list(APPEND units ${unit})
  endforeach()
  add_library(${target} OBJECT ${units})
  target_link_libraries(${target} PRIVATE roomwire::roomwire roomwire_warnings)
endfunction()

set(core ${headers})
list(FILTER core EXCLUDE REGEX "^roomwire/adapters/")
compile_alone(core_headers ${core})
if(NOT MSVC)
  target_compile_options(core_headers PRIVATE -fno-exceptions -fno-rtti)
endif()

# Headers that each compile alone may still clash with one another.
list(JOIN core ">\n#include <" includes)
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "#include <${includes}>\n")
target_sources(core_headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp)

# An adapter's file name says which library it needs.
function(compile_adapters_alone library name_pattern)
  list(FILTER headers INCLUDE REGEX "^roomwire/adapters/[^/]*${name_pattern}[^/]*$")
  if(headers AND TARGET roomwire_${library})
    compile_alone(${library}_headers ${headers})
    target_link_libraries(${library}_headers PRIVATE
      roomwire_${library} $<TARGET_NAME_IF_EXISTS:roomwire_beast>)
  endif()
endfunction()
compile_adapters_alone(beast beast)
compile_adapters_alone(libwebsockets libwebsockets)
compile_adapters_alone(hiredis redis)

add_test(NAME include_rules
  COMMAND ${CMAKE_COMMAND} -Dinclude_dir=${include_dir}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/include_rules.cmake)
add_test(NAME include_rules_catch_mistakes
  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/include_rules_test.cmake)
