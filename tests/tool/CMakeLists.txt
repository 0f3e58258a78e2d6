roomwire_add_tests(tool)
add_dependencies(tool_tests roomwire_tool)
target_compile_definitions(tool_tests PRIVATE ROOMWIRE_TOOL="$<TARGET_FILE:roomwire_tool>")
