# Fails if an include goes the wrong way in the library NAME, whose folder is LIBRARY:
# - a folder includes only itself and those before it in FOLDERS, where "." is the top one;
# - a header in extension/ or include/ includes nothing that its users cannot see;
# - APPS include, of src/, only the headers in FOR_APPS;
# - no path leaves its folder by "..", or starts at "/".
# Other libraries' src/, and the libraries above, are not on the include path at all.
cmake_minimum_required(VERSION 3.22)

function(refuse file problem)
  message(SEND_ERROR " ${file}: ${problem}")
endfunction()

# Sets `headers` to what a file includes of this library's src/ and extension/, by the paths below NAME/.
function(read_includes file)
  file(STRINGS ${file} paths REGEX "^ *# *include" ENCODING UTF-8)
  list(TRANSFORM paths REPLACE "^[^\"<]*[\"<]([^\">]*).*" "\\1")
  if(paths MATCHES "(^|[;/])[.][.]/|(^|;)/")
    refuse(${file} "name each header by its path from src/, extension/ or include/")
  endif()
  list(FILTER paths INCLUDE REGEX "^${NAME}/")
  list(TRANSFORM paths REPLACE "^${NAME}/(.*)" "\\1")
  set(headers ${paths} PARENT_SCOPE)
endfunction()

# Sets `layer` to the place in FOLDERS of a path's folder, or to -1.
function(find_layer path)
  cmake_path(GET path PARENT_PATH folder)
  if(folder STREQUAL "")
    set(folder .)
  endif()
  list(FIND FOLDERS ${folder} layer)
  set(layer ${layer} PARENT_SCOPE)
endfunction()

foreach(part src extension)
  set(root ${LIBRARY}/${part}/${NAME})
  file(GLOB_RECURSE paths RELATIVE ${root} ${root}/*.cpp ${root}/*.hpp)
  foreach(path IN LISTS paths)
    find_layer(${path})
    set(own_layer ${layer})
    if(own_layer EQUAL -1)
      refuse(${root}/${path} "its folder has no place yet: add it to FOLDERS in ${LIBRARY}/CMakeLists.txt")
      continue()
    endif()
    read_includes(${root}/${path})
    foreach(header IN LISTS headers)
      find_layer(${header})
      if(layer GREATER own_layer)
        refuse(${root}/${path} "${NAME}/${header} is in a higher folder: see FOLDERS in ${LIBRARY}/CMakeLists.txt")
      elseif(part STREQUAL "extension" AND EXISTS ${LIBRARY}/src/${NAME}/${header})
        refuse(${root}/${path} "${NAME}/${header} is private: do without it, or move it to extension/")
      endif()
    endforeach()
  endforeach()
endforeach()

file(GLOB_RECURSE files ${LIBRARY}/include/*)
foreach(file IN LISTS files)
  read_includes(${file})
  foreach(header IN LISTS headers)
    refuse(${file} "${NAME}/${header} is not installed")
  endforeach()
endforeach()

file(GLOB_RECURSE files ${APPS}/*.cpp ${APPS}/*.hpp)
foreach(file IN LISTS files)
  read_includes(${file})
  foreach(header IN LISTS headers)
    if(EXISTS ${LIBRARY}/src/${NAME}/${header} AND NOT header IN_LIST FOR_APPS)
      refuse(${file} "${NAME}/${header} is private: do without it, or add it to FOR_APPS in ${LIBRARY}/CMakeLists.txt")
    endif()
  endforeach()
endforeach()
