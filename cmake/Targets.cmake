# Gives one of the project's own targets its language level, warnings and sanitizers.
function(plenum_compile_options target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${PLENUM_WERROR}>:-Werror>)
  if(PLENUM_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${PLENUM_SANITIZE} -fno-sanitize-recover=all
                                             -fno-omit-frame-pointer)
    # ThreadSanitizer ignores fences, which can only make it report more.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
    target_link_options(${target} PRIVATE -fsanitize=${PLENUM_SANITIZE})
  endif()
endfunction()

# The same for a target in Fortran.
function(plenum_fortran_options target)
  set(warnings -std=f2008 -Wall -Wextra -Wno-compare-reals $<$<BOOL:${PLENUM_WERROR}>:-Werror>)
  target_compile_options(${target} PRIVATE "$<$<Fortran_COMPILER_ID:GNU>:${warnings}>")
  set_target_properties(${target} PROPERTIES Fortran_PREPROCESS OFF)
  if(PLENUM_SANITIZE)
    target_link_options(${target} PRIVATE -fsanitize=${PLENUM_SANITIZE})
  endif()
endfunction()

# Defines libplenum_<name>, known as Plenum::<name>, from the sources that follow.
# include/ is public. extension/ is for the libraries that are defined later, and is not installed. src/ is its own.
# Its tests and commands link plenum_<name>_internal, which sees what the library does.
function(plenum_library name)
  set(target plenum_${name})
  add_library(${target} ${ARGN})
  add_library(Plenum::${name} ALIAS ${target})
  plenum_compile_options(${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/extension)
    set_property(GLOBAL APPEND PROPERTY PLENUM_EXTENSIONS ${CMAKE_CURRENT_SOURCE_DIR}/extension)
  endif()
  get_property(extensions GLOBAL PROPERTY PLENUM_EXTENSIONS)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                       PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/src ${extensions})
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-semantic-interposition>)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
                                             VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  if(BUILD_SHARED_LIBS)
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    if(NOT EXISTS ${exports})
      set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
    endif()
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  endif()
  if(PLENUM_INSTALL)
    install(TARGETS ${target} EXPORT PlenumTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()

  add_library(${target}_internal INTERFACE)
  target_include_directories(${target}_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/src ${extensions})
  target_link_libraries(${target}_internal INTERFACE ${target} fmt::fmt)
endfunction()

# plenum_layers(<name> FOLDERS <from the bottom up>... [FOR_APPS <the headers in src/ that apps/ may include>...])
# The library is not compiled while an include goes against this. CheckLayers.cmake has the rules.
function(plenum_layers name)
  cmake_parse_arguments(arg "" "" "FOLDERS;FOR_APPS" ${ARGN})
  add_custom_target(plenum_${name}_layers VERBATIM
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DLIBRARY=${CMAKE_CURRENT_SOURCE_DIR} "-DFOLDERS=${arg_FOLDERS}"
            -DAPPS=${PROJECT_SOURCE_DIR}/apps "-DFOR_APPS=${arg_FOR_APPS}"
            -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake
    COMMENT "Checking the layers of plenum_${name}")
  add_dependencies(plenum_${name} plenum_${name}_layers)
endfunction()

# plenum_executable(<name> SOURCES ... LIBRARIES ...)
function(plenum_executable name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  plenum_compile_options(${name})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} Threads::Threads rt)
endfunction()

# plenum_app(<name> SOURCES ... LIBRARIES ...): an installed command, with the command line and JSON of apps/common.
function(plenum_app name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  plenum_executable(${name} SOURCES ${arg_SOURCES} LIBRARIES plenum_app_common ${arg_LIBRARIES})
  if(PLENUM_INSTALL)
    install(TARGETS ${name})
  endif()
endfunction()

# Adds every sub-folder that has a CMakeLists.txt, those named here first.
function(plenum_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  list(TRANSFORM lists REPLACE "/CMakeLists.txt$" "")
  set(folders ${ARGN} ${lists})
  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# plenum_c_executable(<name> <source> [<library>...]): a program in pedantic C99.
function(plenum_c_executable name source)
  plenum_executable(${name} SOURCES ${source} LIBRARIES ${ARGN})
  set_target_properties(${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  target_compile_options(${name} PRIVATE -pedantic-errors)
endfunction()

# plenum_fortran_executable(<name> <source> [<library>...]): an MPI program, made only if MPI has Fortran bindings.
function(plenum_fortran_executable name source)
  if(NOT TARGET plenum_fortran OR NOT MPI_Fortran_HAVE_F08_MODULE)
    return()
  endif()
  add_executable(${name} ${source})
  plenum_fortran_options(${name})
  target_compile_options(${name} PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-std=f2018>)  # as mpi_f08 needs
  set_target_properties(${name} PROPERTIES Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name}.modules)
  target_link_libraries(${name} PRIVATE MPI::MPI_Fortran ${ARGN})
endfunction()
