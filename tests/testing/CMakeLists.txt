roomwire_add_tests(testing)

if(NOT MSVC)
  add_test(NAME concept_errors
    COMMAND ${CMAKE_COMMAND} -Dcompiler=${CMAKE_CXX_COMPILER}
            -Dinclude_dir=${PROJECT_SOURCE_DIR}/include
            -P ${CMAKE_CURRENT_SOURCE_DIR}/concept_errors.cmake)
endif()
