#!/usr/bin/env bash
# check.sh CMAKE CXX: in two tiny libraries that are defined as Plenum's are, each wrong-way include stops the build.
set -euo pipefail
cmake=$1 compiler=$2
source_directory=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d -t plenum-layers-XXXXXX)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

add() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >>"$1"
}
cp -r "$source_directory/cmake" .
add CMakeLists.txt 'cmake_minimum_required(VERSION 3.22)' 'project(Layers VERSION 1 LANGUAGES CXX)' \
  'include(cmake/Targets.cmake)' 'add_library(fmt::fmt INTERFACE IMPORTED)' \
  'add_subdirectory(low)' 'add_subdirectory(high)'
add low/CMakeLists.txt 'plenum_library(low src/low/roof/roof.cpp)' \
  'plenum_layers(low FOLDERS floor/cellar floor roof FOR_APPS roof/tool.hpp)'
add high/CMakeLists.txt 'plenum_library(high src/high/high.cpp)' 'plenum_layers(high FOLDERS .)' \
  'target_link_libraries(plenum_high PUBLIC Plenum::low)'
for header in low/src/low/{floor/cellar/cellar,floor/floor,roof/roof,roof/tool} low/extension/low/floor/door \
  low/include/plenum/low high/extension/high/door; do
  add "$header.hpp" '#pragma once'
done
add low/src/low/roof/roof.cpp '#include "low/floor/floor.hpp"' '#include "low/roof/roof.hpp"'
add high/src/high/high.cpp '#include <plenum/low.hpp>' '#include "low/floor/door.hpp"'
add apps/main.cpp '#include "low/floor/door.hpp"' '#include "low/roof/tool.hpp"'
"$cmake" -S . -B build -G Ninja --log-level=WARNING "-DCMAKE_CXX_COMPILER=$compiler"
"$cmake" --build build

# refused FILE HEADER COMPLAINT
refused() {
  add "$1" "#include $2"
  if "$cmake" --build build &>log || ! grep -qE "$3" log; then
    echo "FAILED: $1 may include $2, or the build does not say '$3'" >&2
    cat log >&2
    exit 1
  fi
  sed -i '$d' "$1"
  [[ -s $1 ]] || rm "$1"
}
missing='(: No such file|. file not found)'
refused low/src/low/floor/floor.hpp '"low/roof/roof.hpp"' 'low/roof/roof.hpp is in a higher folder'
refused low/src/low/floor/cellar/cellar.hpp '<low/floor/floor.hpp>' 'low/floor/floor.hpp is in a higher folder'
refused low/src/low/floor/floor.hpp '"../roof/roof.hpp"' 'name each header by its path'
refused low/src/low/attic/attic.hpp '"low/roof/roof.hpp"' 'its folder has no place yet'
refused low/extension/low/floor/door.hpp '"low/floor/floor.hpp"' 'low/floor/floor.hpp is private'
refused low/include/plenum/low.hpp '"low/floor/door.hpp"' 'low/floor/door.hpp is not installed'
refused apps/main.cpp '"low/roof/roof.hpp"' 'low/roof/roof.hpp is private'
refused high/src/high/high.cpp '"low/floor/floor.hpp"' "low/floor/floor.hpp$missing"
refused low/src/low/roof/roof.cpp '"high/door.hpp"' "high/door.hpp$missing"
"$cmake" --build build
