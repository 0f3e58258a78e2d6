roomwire_add_tests(tool)
add_dependencies(tool_tests roomwire_tool)
target_compile_definitions(tool_tests PRIVATE ROOMWIRE_TOOL="$<TARGET_FILE:roomwire_tool>")

add_dependencies(tool_tests decode_frame_example)
add_test(NAME decode_frame_example COMMAND decode_frame_example)
set_tests_properties(decode_frame_example PROPERTIES PASS_REGULAR_EXPRESSION "^7 is at 12.5, -3\n$")
