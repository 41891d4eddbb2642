# The package is put together in the build tree as it is installed, so that PYTHONPATH can name either.
set(place python3/dist-packages/plenum)
set(package ${PROJECT_BINARY_DIR}/lib/${place})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS plenum/*.py plenum/*.pyi plenum/py.typed)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC COPY_ON_ERROR)
endforeach()

set(summary_writer ${PROJECT_SOURCE_DIR}/apps/trace/summary_output.cpp)
Python_add_library(plenum_python MODULE WITH_SOABI
  src/arrays.cpp
  src/call.cpp
  src/ending.cpp
  src/groups.cpp
  src/module.cpp
  src/pool.cpp
  src/rows.cpp
  src/runtime.cpp
  src/subscripts.cpp
  src/traces.cpp
  src/variables.cpp
  ${summary_writer}
)
plenum_compile_options(plenum_python)
set_property(TARGET plenum_analysis PROPERTY POSITION_INDEPENDENT_CODE ON)
target_link_libraries(plenum_python PRIVATE Plenum::sched plenum_analysis pybind11::headers)
target_include_directories(plenum_python PRIVATE ${PROJECT_SOURCE_DIR}/libdsm/extension ${PROJECT_SOURCE_DIR}/apps)
target_compile_definitions(plenum_python PRIVATE PLENUM_VERSION="${PROJECT_VERSION}")
set_source_files_properties(${summary_writer} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# This drops what the summary's writer has for the command line, which is not linked.
target_compile_options(plenum_python PRIVATE -ffunction-sections -fdata-sections)
target_link_options(plenum_python PRIVATE LINKER:--gc-sections LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(plenum_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD ON
                                               CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
  set(destination plenum)
elseif(PLENUM_INSTALL)
  set(destination lib/${place})
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_PREFIX}/${destination} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET plenum_python APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
else()
  return()
endif()
install(TARGETS plenum_python DESTINATION ${destination} COMPONENT python)
install(FILES ${modules} DESTINATION ${destination} COMPONENT python)
if(SKBUILD)  # a report embeds ECharts
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/third_party/echarts DESTINATION plenum COMPONENT python PATTERN *.js EXCLUDE)
endif()
