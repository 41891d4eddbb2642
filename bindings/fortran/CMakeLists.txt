# Fortran 2008 has no generic programming, so each *.f90.in becomes a module for each type, index kind and rank.
set(templates values vectors elements boxes)
set(uses "")
macro(plenum_instantiate template suffix_of_module)
  set(suffix ${suffix_of_module})
  string(CONFIGURE "${${template}_template}" module @ONLY)
  string(APPEND ${template}_modules "${module}\n")
  string(APPEND uses "  use plenum_${template}_${suffix}\n")
endmacro()

foreach(template IN LISTS templates)
  file(READ ${template}.f90.in ${template}_template)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${template}.f90.in)
endforeach()

set(names int8 int16 int32 int64 real32 real64 complex32 complex64)
set(types "integer(int8)" "integer(int16)" "integer(int32)" "integer(int64)" "real(real32)" "real(real64)"
          "complex(real32)" "complex(real64)")
foreach(name type IN ZIP_LISTS names types)
  string(TOUPPER PLENUM_${name} code)
  plenum_instantiate(values ${name})
  foreach(index int32 int64)
    plenum_instantiate(elements ${name}_${index})
  endforeach()
  foreach(rank RANGE 1 4)
    string(REPEAT ", :" ${rank} colons)
    string(SUBSTRING "${colons}" 2 -1 colons)
    plenum_instantiate(vectors ${name}_${rank})
    foreach(index int32 int64)
      math(EXPR length "8 * ${rank} - 2")
      string(SUBSTRING "lo(1):, lo(2):, lo(3):, lo(4):" 0 ${length} lower_bounds)
      string(REGEX REPLACE "lo(...):" ":box\\1" section "${lower_bounds}")
      plenum_instantiate(boxes ${name}_${index}_${rank})
    endforeach()
  endforeach()
endforeach()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/plenum.f90)
configure_file(plenum.f90.in plenum.f90 @ONLY)
foreach(template IN LISTS templates)
  file(CONFIGURE OUTPUT ${template}.f90 CONTENT "${${template}_modules}" @ONLY)
  list(APPEND generated ${CMAKE_CURRENT_BINARY_DIR}/${template}.f90)
endforeach()

set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)

# Defines libplenum_<name>, known as Plenum::<name>, whose users use <module>. The sources follow.
function(plenum_fortran_library name module)
  set(target plenum_${name})
  add_library(${target} ${ARGN})
  add_library(Plenum::${name} ALIAS ${target})
  plenum_fortran_options(${target})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON Fortran_MODULE_DIRECTORY ${modules}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${modules}>)
  # Threads call at once, so no local variable may be static.
  target_compile_options(${target} PRIVATE
    $<$<Fortran_COMPILER_ID:GNU>:-frecursive -fno-semantic-interposition -fno-plt>)
  if(BUILD_SHARED_LIBS AND CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
    target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
  endif()
  if(NOT PLENUM_INSTALL)
    return()
  endif()
  # A folder of its own, since gfortran does not look in /usr/include, and pkg-config would not name that.
  set(destination ${CMAKE_INSTALL_INCLUDEDIR}/plenum/fortran)
  install(TARGETS ${target} EXPORT PlenumTargets INCLUDES DESTINATION ${destination})
  if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
    install(FILES ${modules}/${module}.mod DESTINATION ${destination})
  else()
    install(DIRECTORY ${modules}/ DESTINATION ${destination})
  endif()
endfunction()

plenum_fortran_library(fortran plenum arrays.f90 base.f90 c_arrays.f90 c_pool.f90 c_runtime.f90 datasets.f90 files.f90
                       indices.f90 patches.f90 pools.f90 runtime.f90 shares.f90 ${generated})
target_link_libraries(plenum_fortran PRIVATE Plenum::c)
# These hundreds of procedures only pass their arguments on, so optimising them just slows the build.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/boxes.f90 ${CMAKE_CURRENT_BINARY_DIR}/values.f90
                            ${CMAKE_CURRENT_BINARY_DIR}/vectors.f90 PROPERTIES COMPILE_OPTIONS $<$<Fortran_COMPILER_ID:GNU>:-O0>)

if(TARGET plenum_c_algebra)
  plenum_fortran_library(fortran_algebra plenum_algebra algebra.f90 c_algebra.f90)
  target_link_libraries(plenum_fortran_algebra PUBLIC Plenum::fortran PRIVATE Plenum::c_algebra)
endif()
