plenum_library(base
  src/base/file.cpp
  src/base/hdf5.cpp
  src/base/hdf5_file.cpp
  src/base/mailbox.cpp
  src/base/memory_file.cpp
  src/base/options.cpp
  src/base/process.cpp
  src/base/replacement.cpp
  src/base/socket.cpp
  src/base/spelling.cpp
  src/base/units.cpp
)
plenum_layers(base FOLDERS .)
target_link_libraries(plenum_base PRIVATE fmt::fmt Threads::Threads HDF5::HDF5)
