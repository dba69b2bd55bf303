if(NOT SCREE_BUILD_PYTHON)
  return()
endif()

# scree_add_python_test(<name> <arguments of python>...) runs against an install in a temporary folder.
function(scree_add_python_test name)
  add_test(NAME ${name} COMMAND ${SCREE_PYTHON} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/installed.py
    ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}/python $<CONFIG> ${ARGN})
endfunction()

scree_add_python_test(Python.Tests -m pytest -q -W error -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
if(TARGET scree_cli)
  set_tests_properties(Python.Tests PROPERTIES ENVIRONMENT SCREE_PROGRAM=$<TARGET_FILE:scree_cli>)
endif()
