if(ROOMWIRE_WITH_BROWSER)
  find_program(NODE_PROGRAM node REQUIRED)
  add_test(NAME docs COMMAND ${NODE_PROGRAM} --test ${CMAKE_CURRENT_SOURCE_DIR}/docs.test.js)
endif()
