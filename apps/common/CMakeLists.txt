add_library(plenum_app_common STATIC command_line.cpp json.cpp progress.cpp threads.cpp verdict.cpp)
plenum_compile_options(plenum_app_common)
target_compile_definitions(plenum_app_common PRIVATE PLENUM_VERSION="${PROJECT_VERSION}")
target_include_directories(plenum_app_common PUBLIC ${PROJECT_SOURCE_DIR}/apps
                                                    ${PROJECT_SOURCE_DIR}/libbase/include)
target_link_libraries(plenum_app_common PUBLIC fmt::fmt PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
