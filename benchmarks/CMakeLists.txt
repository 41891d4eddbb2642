plenum_add_subdirectories()
