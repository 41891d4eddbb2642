plenum_app(plenum-gups SOURCES main.cpp LIBRARIES Plenum::dsm)
