if(NOT (ROOMWIRE_WITH_BROWSER AND ROOMWIRE_WITH_BEAST))
  return()
endif()

find_program(NPM_PROGRAM npm REQUIRED)
add_custom_target(interop_tests ALL DEPENDS roomwire_tool)
add_test(NAME interop COMMAND ${NPM_PROGRAM} test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
set_tests_properties(interop PROPERTIES
  ENVIRONMENT ROOMWIRE_TOOL=$<TARGET_FILE:roomwire_tool> RUN_SERIAL ON)
