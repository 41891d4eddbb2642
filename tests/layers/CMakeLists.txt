add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${CMAKE_COMMAND} ${CMAKE_CXX_COMPILER})
plenum_test_properties(layers 120)
