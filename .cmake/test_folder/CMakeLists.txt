# Stands in for the CMakeLists.txt of each folder of tests/ that has none.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${folder}/*_test.cpp)
if(sources)
  roomwire_add_tests(${folder} SOURCES ${sources})
endif()
