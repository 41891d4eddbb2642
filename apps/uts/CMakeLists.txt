plenum_app(plenum-uts SOURCES main.cpp sha1.cpp tree.cpp LIBRARIES Plenum::sched fmt::fmt)
