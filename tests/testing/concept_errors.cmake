# Expects `compiler` to refuse each near miss of a transport with one short error that names it.
cmake_minimum_required(VERSION 3.21)

macro(compile)
  execute_process(
    COMMAND ${compiler} -std=c++20 -fsyntax-only -I${include_dir} ${ARGN}
            ${CMAKE_CURRENT_LIST_DIR}/almost_a_transport.cpp
    RESULT_VARIABLE failed ERROR_VARIABLE output)
endmacro()

function(expect_refusal macro missing)
  compile(-D${macro})
  string(REGEX MATCHALL "error:" errors "${output}")
  string(REGEX MATCHALL "\n" lines "${output}")
  list(LENGTH errors errors)
  list(LENGTH lines lines)
  if(NOT (errors EQUAL 1 AND lines LESS 25 AND output MATCHES "a transport needs: ${missing}"))
    message(SEND_ERROR "${macro}: expected one short error that asks for ${missing}:\n${output}")
  endif()
endfunction()

compile()
if(failed)
  message(FATAL_ERROR "A whole transport does not compile:\n${output}")
endif()
expect_refusal(ROOMWIRE_WITHOUT_SEND "send_status send")
expect_refusal(ROOMWIRE_WITH_VOID_SEND "send_status send")
expect_refusal(ROOMWIRE_WITHOUT_BUFFERED_AMOUNT "std::size_t buffered_amount")
expect_refusal(ROOMWIRE_WITHOUT_CLOSE "void close")
